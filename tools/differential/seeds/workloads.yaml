apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {app: web}
  annotations: {example.com/owner: shop}
spec:
  replicas: 2
  minReadySeconds: 5
  progressDeadlineSeconds: 300
  revisionHistoryLimit: 3
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}}
  selector:
    matchLabels: {app: web}
    matchExpressions: [{key: tier, operator: In, values: [front]}]
  template:
    metadata:
      labels: {app: web, tier: front}
      annotations: {example.com/scrape: "true"}
    spec:
      serviceAccountName: web
      terminationGracePeriodSeconds: 40
      initContainers:
        - {name: prepare, image: "tools:1", command: [prepare]}
        - name: proxy
          image: proxy:2
          restartPolicy: Always
          startupProbe: {tcpSocket: {port: 9000}, failureThreshold: 30}
      containers:
        - name: web
          image: web:1.0
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          ports:
            - {name: http, containerPort: 8080, protocol: TCP}
            - {name: metrics, containerPort: 9090}
          env:
            - {name: MODE, value: live}
            - {name: POD, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}
            - {name: CORES, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}}
            - {name: TOKEN, valueFrom: {secretKeyRef: {name: web, key: token, optional: true}}}
            - {name: LEVEL, valueFrom: {configMapKeyRef: {name: web, key: level}}}
          envFrom:
            - {prefix: WEB_, configMapRef: {name: web}}
            - secretRef: {name: web}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {cpu: "1", memory: 256Mi}
          livenessProbe:
            httpGet: {path: /live, port: http, scheme: HTTP, httpHeaders: [{name: X-Probe, value: live}]}
            initialDelaySeconds: 5
            successThreshold: 1
            terminationGracePeriodSeconds: 10
          readinessProbe: {grpc: {port: 9090}, periodSeconds: 5, timeoutSeconds: 2, successThreshold: 2}
          lifecycle:
            postStart: {exec: {command: [warm]}}
            preStop: {sleep: {seconds: 5}}
          volumeMounts:
            - {name: cache, mountPath: /cache}
            - {name: settings, mountPath: /etc/web.conf, subPath: web.conf, readOnly: true}
      volumes:
        - {name: cache, emptyDir: {medium: Memory, sizeLimit: 64Mi}}
        - name: settings
          configMap: {name: web, defaultMode: 420, items: [{key: web.conf, path: web.conf, mode: 256}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: placed}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app: placed}}
  template:
    metadata: {labels: {app: placed}}
    spec:
      containers: [{name: main, image: "main:1"}]
      nodeSelector: {kubernetes.io/os: linux}
      priorityClassName: urgent
      runtimeClassName: sandbox
      preemptionPolicy: Never
      schedulingGates: [{name: example.com/quota}]
      readinessGates: [{conditionType: example.com/ready}]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: zone, operator: NotIn, values: [a]}, {key: cores, operator: Gt, values: ["4"]}]
                matchFields: [{key: metadata.name, operator: In, values: [node-1]}]
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 10, preference: {matchExpressions: [{key: ssd, operator: Exists}]}}
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector: {matchLabels: {app: placed}}
              namespaces: [shop]
              matchLabelKeys: [pod-template-hash]
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 50, podAffinityTerm: {topologyKey: zone, namespaceSelector: {matchLabels: {team: shop}}}}
      tolerations:
        - {key: dedicated, operator: Equal, value: shop, effect: NoSchedule}
        - {key: example.com/unready, operator: Exists, effect: NoExecute, tolerationSeconds: 60}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: zone
          whenUnsatisfiable: DoNotSchedule
          minDomains: 2
          nodeTaintsPolicy: Honor
          labelSelector: {matchLabels: {app: placed}}
        - {maxSkew: 2, topologyKey: host, whenUnsatisfiable: ScheduleAnyway}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  minReadySeconds: 1
  revisionHistoryLimit: 2
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 10%, maxSurge: 0}}
  selector: {matchLabels: {app: agent}}
  template:
    metadata:
      labels: {app: agent}
      annotations: {container.apparmor.security.beta.kubernetes.io/agent: runtime/default}
    spec:
      restartPolicy: Always
      hostNetwork: true
      hostPID: true
      os: {name: linux}
      dnsPolicy: None
      dnsConfig: {nameservers: [192.0.2.53], searches: [example.com], options: [{name: ndots, value: "2"}]}
      hostAliases: [{ip: 192.0.2.7, hostnames: [mirror.example.com]}]
      securityContext:
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 2000
        fsGroupChangePolicy: OnRootMismatch
        supplementalGroups: [3000]
        seccompProfile: {type: RuntimeDefault}
        sysctls: [{name: kernel.shm_rmid_forced, value: "1"}]
      containers:
        - name: agent
          image: agent:3
          ports: [{containerPort: 7000, hostPort: 7000, protocol: UDP}]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            procMount: Default
            capabilities: {add: [NET_ADMIN], drop: [ALL]}
            seccompProfile: {type: Localhost, localhostProfile: profiles/agent.json}
          resources:
            requests: {memory: 64Mi, example.com/card: "1", hugepages-2Mi: 4Mi}
            limits: {example.com/card: "1", hugepages-2Mi: 4Mi}
          volumeMounts: [{name: logs, mountPath: /logs, mountPropagation: HostToContainer, subPathExpr: $(POD)}]
      volumes: [{name: logs, hostPath: {path: /var/log, type: Directory}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: db
  replicas: 3
  podManagementPolicy: Parallel
  ordinals: {start: 1}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Delete}
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers: [{name: db, image: "db:16", volumeMounts: [{name: data, mountPath: /data}]}]
  volumeClaimTemplates:
    - metadata: {name: data, labels: {app: db}}
      spec: {accessModes: [ReadWriteOnce], storageClassName: fast, resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: copies}
spec:
  replicas: 1
  selector: {matchExpressions: [{key: app, operator: Exists}]}
  template:
    metadata: {labels: {app: copies}}
    spec: {containers: [{name: main, image: "main:1"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: files, finalizers: [example.com/keep]}
spec:
  restartPolicy: Never
  activeDeadlineSeconds: 600
  serviceAccountName: files
  hostname: files
  subdomain: tools
  shareProcessNamespace: true
  containers:
    - name: main
      image: main:1
      resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
      volumeDevices: [{name: disk, devicePath: /dev/disk}]
      volumeMounts: [{name: keys, mountPath: /keys, readOnly: true, recursiveReadOnly: IfPossible}]
  volumes:
    - {name: disk, persistentVolumeClaim: {claimName: disk}}
    - {name: keys, secret: {secretName: keys, defaultMode: 256}}
    - {name: share, nfs: {server: files.example.com, path: /share}}
    - {name: vault, csi: {driver: vault.example.com, nodePublishSecretRef: {name: vault}}}
    - name: about
      downwardAPI:
        items:
          - {path: labels, fieldRef: {fieldPath: metadata.labels}}
          - {path: memory, resourceFieldRef: {containerName: main, resource: requests.memory, divisor: 1Mi}}
    - name: all
      projected:
        sources:
          - serviceAccountToken: {path: token, expirationSeconds: 3600}
          - configMap: {name: roots, items: [{key: ca.crt, path: ca.crt}]}
          - secret: {name: keys, items: [{key: tls.key, path: tls.key}]}
    - name: scratch
      ephemeral:
        volumeClaimTemplate:
          spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  backoffLimit: 2
  activeDeadlineSeconds: 900
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: migrate
          image: migrate:1
          env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
          ports: [{containerPort: 80}]
          resources: {requests: {cpu: 500m}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: shards}
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 2
  backoffLimitPerIndex: 1
  maxFailedIndexes: 2
  ttlSecondsAfterFinished: 600
  podReplacementPolicy: Failed
  successPolicy: {rules: [{succeededIndexes: 0-2, succeededCount: 2}]}
  podFailurePolicy:
    rules:
      - {action: FailIndex, onExitCodes: {containerName: shard, operator: In, values: [1, 42]}}
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
  template:
    spec: {restartPolicy: Never, containers: [{name: shard, image: "shard:1"}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report}
spec:
  schedule: "*/15 2-4 * * mon"
  timeZone: Europe/London
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 60
  successfulJobsHistoryLimit: 1
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        metadata: {labels: {app: report}}
        spec: {restartPolicy: Never, containers: [{name: report, image: "report:1"}]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}
    - type: ContainerResource
      containerResource: {name: memory, container: web, target: {type: AverageValue, averageValue: 200Mi}}
    - {type: Pods, pods: {metric: {name: requests}, target: {type: AverageValue, averageValue: "10"}}}
    - type: Object
      object:
        metric: {name: hits}
        describedObject: {apiVersion: networking.k8s.io/v1, kind: Ingress, name: web}
        target: {type: Value, value: 2k}
    - type: External
      external: {metric: {name: queue, selector: {matchLabels: {queue: orders}}}, target: {type: Value, value: "30"}}
  behavior:
    scaleDown: {stabilizationWindowSeconds: 300, selectPolicy: Min, policies: [{type: Pods, value: 1, periodSeconds: 60}]}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: simple}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: db}
  maxReplicas: 3
  targetCPUUtilizationPercentage: 80
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 50%, unhealthyPodEvictionPolicy: AlwaysAllow, selector: {matchLabels: {app: web}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: db}
spec: {maxUnavailable: 1, selector: {matchExpressions: [{key: app, operator: NotIn, values: [web]}]}}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: urgent}
value: 1000
preemptionPolicy: Never
