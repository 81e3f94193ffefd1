# Two replicas. They need the Secret "natgrad", with the keys "postgres-url" and "tokens".
apiVersion: apps/v1
kind: Deployment
metadata:
  name: natgrad
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: natgrad}
  template:
    metadata:
      labels: {app.kubernetes.io/name: natgrad}
    spec:
      # For the drain delay, the calls in progress and the snapshots.
      terminationGracePeriodSeconds: 60
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: natgrad}
      containers:
        - name: natgrad
          image: natgrad:latest
          imagePullPolicy: IfNotPresent
          args:
            - serve
            - --listen=0.0.0.0:7070
            - --http=0.0.0.0:7071
            # Add each other name under which HTTP is reached.
            - --http-host=natgrad
            - --token-file=/etc/natgrad/tokens
            - --log-format=json
            # Long enough for every node to stop sending connections here.
            - --drain-delay=5s
          env:
            - name: NATGRAD_POSTGRES
              valueFrom:
                secretKeyRef: {name: natgrad, key: postgres-url}
          ports:
            - {name: grpc, containerPort: 7070}
            - {name: http, containerPort: 7071}
          # With TLS, each probe also needs "scheme: HTTPS".
          startupProbe:
            httpGet: {path: /livez, port: http}
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /livez, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            # The whole folder, as a subPath would miss changes of the tokens.
            - {name: tokens, mountPath: /etc/natgrad, readOnly: true}
      volumes:
        - name: tokens
          secret:
            secretName: natgrad
            defaultMode: 288  # 0440
            items:
              - {key: tokens, path: tokens}
---
apiVersion: v1
kind: Service
metadata:
  name: natgrad
spec:
  selector: {app.kubernetes.io/name: natgrad}
  ports:
    - {name: grpc, port: 7070, targetPort: grpc}
    - {name: http, port: 7071, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: natgrad
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: natgrad}
