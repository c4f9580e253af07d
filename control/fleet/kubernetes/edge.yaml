# One relay on each node labelled tickwire/edge=true. Players reach it at NODE.edge.example.com.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: tickwire-edge}
spec:
  selector:
    matchLabels: {app: tickwire-edge}
  template:
    metadata:
      labels: {app: tickwire-edge}
    spec:
      nodeSelector: {tickwire/edge: "true"}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      automountServiceAccountToken: false
      containers:
        - name: edge
          image: tickwire
          args:
            - edge
            - --config=/etc/tickwire/edge.toml
            - --region=eu
            - --http=:8443
            - --udp=:7777
            - --public=$(NODE).edge.example.com
            - --gateway=http://tickwire-gateway-internal:8081
          env:
            - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          readinessProbe:
            httpGet: {path: /healthz, port: 8443, scheme: HTTPS}
          resources:
            requests: {cpu: "1", memory: 256Mi}
          volumeMounts:
            - {name: config, mountPath: /etc/tickwire}
            - {name: secret, mountPath: /run/tickwire}
            - {name: tls, mountPath: /run/tls}
      volumes:
        - {name: config, configMap: {name: tickwire}}
        - {name: secret, secret: {secretName: tickwire-edge}}
        - {name: tls, secret: {secretName: tickwire-edge-tls}}
