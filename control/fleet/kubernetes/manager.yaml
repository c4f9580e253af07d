apiVersion: apps/v1
kind: Deployment
metadata: {name: tickwire-fleet}
spec:
  replicas: 2
  selector:
    matchLabels: {app: tickwire-fleet}
  template:
    metadata:
      labels: {app: tickwire-fleet}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: fleet
          image: tickwire
          envFrom: [{secretRef: {name: tickwire-stores}}]
          args: [fleet, --agones, --config=/etc/tickwire/cluster.toml, --region=eu, "--internal=:8082", --advertise=$(POD_IP)]
          env:
            - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
          readinessProbe:
            tcpSocket: {port: 8082}
          resources:
            requests: {cpu: 250m, memory: 128Mi}
          volumeMounts:
            - {name: config, mountPath: /etc/tickwire}
            - {name: secret, mountPath: /run/tickwire}
      volumes:
        - {name: config, configMap: {name: tickwire}}
        - {name: secret, secret: {secretName: tickwire-cluster}}
---
apiVersion: v1
kind: Service
metadata: {name: tickwire-fleet}
spec:
  selector: {app: tickwire-fleet}
  ports: [{port: 8082}]
