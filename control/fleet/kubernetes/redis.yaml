# Game servers refill an empty registry within a second, so it keeps nothing on disk.
apiVersion: apps/v1
kind: Deployment
metadata: {name: tickwire-redis}
spec:
  replicas: 1
  strategy: {type: Recreate} # two at once would each give out the same seats
  selector:
    matchLabels: {app: tickwire-redis}
  template:
    metadata:
      labels: {app: tickwire-redis}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: redis
          image: redis:7
          args: [redis-server, --save, "", --maxmemory, 768mb]
          readinessProbe:
            tcpSocket: {port: 6379}
            periodSeconds: 1
          resources:
            requests: {cpu: "1", memory: 1Gi}
---
apiVersion: v1
kind: Service
metadata: {name: tickwire-redis}
spec:
  selector: {app: tickwire-redis}
  ports: [{port: 6379}]
---
# This is all that guards Redis, so the cluster's network must enforce policies.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: tickwire-redis}
spec:
  podSelector:
    matchLabels: {app: tickwire-redis}
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - {key: app, operator: In, values: [tickwire-gateway, tickwire-fleet, tickwire-gameserver]}
      ports: [{port: 6379}]
