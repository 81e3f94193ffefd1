# Workers that end when their session stops. They need the Secret "natgrad-worker", with the key
# "token", and an image such as that of ../worker.Dockerfile.
apiVersion: batch/v1
kind: Job
metadata:
  name: natgrad-workers
spec:
  parallelism: 16
  # A point that needs too much memory kills its container, and must not fail the Job. The server
  # abandons such a point after the session's max_attempts.
  backoffLimit: 2147483647
  template:
    metadata:
      labels: {app.kubernetes.io/name: natgrad-worker}
    spec:
      # A container that restarts keeps its name, its unsent results and its place on the node.
      restartPolicy: OnFailure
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
          # Kubernetes kills all of a container's processes when it runs out of memory. With one
          # simulator in each, no other trial takes the blame. For more at once, raise parallelism.
          args: [worker, /job/job.toml, --workers=1, --worker-name=$(POD_NAME)]
          workingDir: /tmp
          env:
            - {name: NATGRAD_SERVER, value: "natgrad:7070"}
            - name: NATGRAD_TOKEN
              valueFrom:
                secretKeyRef: {name: natgrad-worker, key: token}
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
          resources:
            # All of the limit is reserved, so that a hungry point cannot get other pods evicted.
            requests: {cpu: "1", memory: 2Gi}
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
