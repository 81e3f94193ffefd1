# Workers that end when their session stops. They need the Secret "natgrad-worker", with the key
# "token", and an image such as that of ../worker.Dockerfile.
apiVersion: batch/v1
kind: Job
metadata:
  name: natgrad-workers
spec:
  parallelism: 8
  backoffLimit: 50
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions:
          - {type: DisruptionTarget, status: "True"}
      # A bad job file does not get better.
      - action: FailJob
        onExitCodes: {operator: In, values: [2]}
  template:
    metadata:
      labels: {app.kubernetes.io/name: natgrad-worker}
    spec:
      restartPolicy: Never
      # After SIGTERM a worker finishes its trials. Set this above the longest evaluation.
      terminationGracePeriodSeconds: 600
      # Gives the pod a first process that reaps what simulators leave behind.
      shareProcessNamespace: true
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: natgrad-worker:latest
          imagePullPolicy: IfNotPresent
          # As many simulators as the pod has cores; the default would count the node's.
          args: [worker, /job/job.toml, --workers=2]
          workingDir: /tmp
          env:
            - {name: NATGRAD_SERVER, value: "natgrad:7070"}
            - name: NATGRAD_TOKEN
              valueFrom:
                secretKeyRef: {name: natgrad-worker, key: token}
          resources:
            requests: {cpu: "2", memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: scratch
          emptyDir: {}
