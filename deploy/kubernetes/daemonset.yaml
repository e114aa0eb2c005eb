apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: plimsoll
  namespace: kube-system
  labels:
    app.kubernetes.io/name: plimsoll
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: plimsoll
  template:
    metadata:
      labels:
        app.kubernetes.io/name: plimsoll
    spec:
      serviceAccountName: plimsoll
      priorityClassName: system-node-critical
      # metrics-server connects to the node's own address.
      hostNetwork: true
      # A cgroup lists only the processes that its reader can see, and a pod's network is found
      # through one of them.
      hostPID: true
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      containers:
        - name: plimsoll
          image: plimsoll
          imagePullPolicy: IfNotPresent
          args:
            - --rootfs=/rootfs
            - --listen_ip=$(NODE_IP)
            - --port=4194
            - --tls_self_signed
            - --kubernetes_auth
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
            - name: NODE_IP
              valueFrom:
                fieldRef: {fieldPath: status.hostIP}
          ports:
            - {name: https, containerPort: 4194}
          readinessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /healthz}
          livenessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /healthz}
            failureThreshold: 6
          resources:
            requests: {cpu: 20m, memory: 48Mi}
            limits: {memory: 256Mi}
          securityContext:
            # The runtimes' state is readable by root alone.
            runAsUser: 0
            privileged: false
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            seccompProfile: {type: RuntimeDefault}
            capabilities:
              drop: [ALL]
              # To measure the files of containers that run as other users.
              add: [DAC_READ_SEARCH]
          volumeMounts:
            # Without propagation, this pod would keep the node's volumes from being released.
            - name: rootfs
              mountPath: /rootfs
              readOnly: true
              mountPropagation: HostToContainer
            # A mount that propagates cannot be read-only all the way down, so the kernel's two
            # trees are mounted again.
            - name: sys
              mountPath: /rootfs/sys
              readOnly: true
              recursiveReadOnly: IfPossible
            - name: proc
              mountPath: /rootfs/proc
              readOnly: true
      volumes:
        - name: rootfs
          hostPath: {path: /, type: Directory}
        - name: sys
          hostPath: {path: /sys, type: Directory}
        - name: proc
          hostPath: {path: /proc, type: Directory}
