apiVersion: apps/v1
kind: Deployment
metadata: {name: tickwire-gateway}
spec:
  replicas: 2
  selector:
    matchLabels: {app: tickwire-gateway}
  template:
    metadata:
      labels: {app: tickwire-gateway}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: gateway
          image: tickwire
          envFrom: [{secretRef: {name: tickwire-stores}}]
          args: [gateway, --config=/etc/tickwire/cluster.toml, "--http=:8443", "--internal=:8081"]
          readinessProbe:
            httpGet: {path: /healthz, port: 8443, scheme: HTTPS}
            periodSeconds: 2
          resources:
            requests: {cpu: 500m, memory: 256Mi}
          volumeMounts:
            - {name: config, mountPath: /etc/tickwire}
            - {name: secret, mountPath: /run/tickwire}
            - {name: tls, mountPath: /run/tls}
      volumes:
        - {name: config, configMap: {name: tickwire}}
        - {name: secret, secret: {secretName: tickwire-cluster}}
        - {name: tls, secret: {secretName: tickwire-gateway-tls}}
---
apiVersion: v1
kind: Service
metadata: {name: tickwire-gateway}
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local # rate limits and GeoIP need the player's address
  selector: {app: tickwire-gateway}
  ports: [{port: 443, targetPort: 8443}]
---
apiVersion: v1
kind: Service
metadata: {name: tickwire-gateway-internal}
spec:
  selector: {app: tickwire-gateway}
  ports: [{port: 8081}]
