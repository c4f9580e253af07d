apiVersion: agones.dev/v1
kind: Fleet
metadata: {name: tickwire}
spec:
  scheduling: Packed
  template:
    spec:
      ports: # players come through edges, so no port of the node is opened
        - {name: tunnel, portPolicy: None, containerPort: 7777, protocol: UDP}
      health: {initialDelaySeconds: 10, periodSeconds: 2, failureThreshold: 3}
      template:
        metadata:
          labels: {app: tickwire-gameserver}
        spec:
          terminationGracePeriodSeconds: 3600 # a match with nowhere to move plays on
          containers:
            - name: gameserver
              image: tickwire
              envFrom: [{secretRef: {name: tickwire-stores}}]
              args: [gameserver, --agones, --config=/etc/tickwire/cluster.toml, --region=eu, "--udp=:7777", "--internal=:8082", --advertise=$(POD_IP)]
              env:
                - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
              resources:
                requests: {cpu: 100m, memory: 64Mi}
              volumeMounts:
                - {name: config, mountPath: /etc/tickwire}
                - {name: secret, mountPath: /run/tickwire}
          volumes:
            - {name: config, configMap: {name: tickwire}}
            - {name: secret, secret: {secretName: tickwire-cluster}}
---
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata: {name: tickwire}
spec:
  fleetName: tickwire
  policy:
    type: Webhook
    webhook:
      service: {name: tickwire-fleet, namespace: default, port: 8082, path: autoscale}
  sync:
    type: FixedInterval
    fixedInterval: {seconds: 2}
