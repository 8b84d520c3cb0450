const APPS = ["checkout", "catalog", "search", "payments", "gateway", "mailer", "ledger", "sessions"];
const NAMESPACES = ["shop", "shop", "billing", "platform"];

/** What `kubectl get pods -A -o json` prints for differing pods. Pod 17 crashes, pod 31 is pending, every seventh has a sidecar. */
export function podList(count = 50, seed = 1) {
  let state = seed;
  const below = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  const word = (length, letters) => Array.from({ length }, () => letters[below(letters.length)]).join("");
  const hex = (length) => word(length, "0123456789abcdef");
  const suffix = (length) => word(length, "bcdfghjklmnpqrstvwxz2456789");
  const uid = () => [8, 4, 4, 4, 12].map(hex).join("-");
  const release = (name, index) => ({
    name,
    namespace: NAMESPACES[index % NAMESPACES.length],
    image: `registry.example/${name}:${1 + below(3)}.${below(20)}.${below(10)}`,
    imageID: `registry.example/${name}@sha256:${hex(64)}`,
    port: 8080 + below(3),
    cpu: `${100 * (1 + below(5))}m`,
    memory: `${128 << below(3)}Mi`,
    hash: suffix(10),
    owner: uid(),
  });
  const apps = APPS.map(release);
  const sidecar = release("proxy", 0);

  const items = Array.from({ length: count }, (_, index) => {
    const app = apps[below(apps.length)];
    const created = Date.UTC(2026, 2, 1) + below(900_000) * 1000;
    const time = (seconds) => new Date(created + seconds * 1000).toISOString().replace(".000", "");
    const [crashing, pending, node, started] = [index === 17, index === 31, below(6), 2 + below(9)];
    const containers = index % 7 === 3 ? [app, sidecar] : [app];
    const volume = `kube-api-access-${suffix(5)}`;
    const podIP = `10.244.${node}.${2 + below(250)}`;
    const condition = (type, seconds, holds = true) => ({
      lastProbeTime: null,
      lastTransitionTime: time(seconds),
      status: holds ? "True" : "False",
      type,
    });
    const ready = started + below(20);
    const running = {
      conditions: [
        condition("Initialized", 0),
        condition("Ready", ready, !crashing),
        condition("ContainersReady", ready, !crashing),
        condition("PodScheduled", 0),
      ],
      containerStatuses: containers.map(({ name, image, imageID }) => ({
        containerID: `containerd://${hex(64)}`,
        image,
        imageID,
        lastState: crashing ? { terminated: { exitCode: 137, finishedAt: time(900), reason: "OOMKilled" } } : {},
        name,
        ready: !crashing,
        restartCount: crashing ? 212 : below(8) >> 2,
        started: !crashing,
        state: crashing
          ? { waiting: { message: "back-off 5m0s restarting failed container", reason: "CrashLoopBackOff" } }
          : { running: { startedAt: time(started) } },
      })),
      hostIP: `192.168.4.${10 + node}`,
      phase: "Running",
      podIP,
      podIPs: [{ ip: podIP }],
      qosClass: "Burstable",
      startTime: time(0),
    };
    const message = "0/6 nodes are available: 6 Insufficient memory.";
    const waiting = {
      conditions: [{ ...condition("PodScheduled", 0, false), message, reason: "Unschedulable" }],
      phase: "Pending",
      qosClass: "Burstable",
    };
    return {
      apiVersion: "v1",
      kind: "Pod",
      metadata: {
        ...(index % 5 === 0 && {
          annotations: { "prometheus.io/port": `${app.port}`, "prometheus.io/scrape": "true" },
        }),
        creationTimestamp: time(0),
        generateName: `${app.name}-${app.hash}-`,
        labels: { "app.kubernetes.io/name": app.name, "pod-template-hash": app.hash },
        name: `${app.name}-${app.hash}-${suffix(5)}`,
        namespace: app.namespace,
        ownerReferences: [
          {
            apiVersion: "apps/v1",
            controller: true,
            kind: "ReplicaSet",
            name: `${app.name}-${app.hash}`,
            uid: app.owner,
          },
        ],
        resourceVersion: `${4_000_000 + below(900_000)}`,
        uid: uid(),
      },
      spec: {
        containers: containers.map(({ name, image, port, cpu, memory }) => ({
          image,
          imagePullPolicy: "IfNotPresent",
          name,
          ports: [{ containerPort: port, protocol: "TCP" }],
          resources: { limits: { memory }, requests: { cpu, memory } },
          terminationMessagePath: "/dev/termination-log",
          terminationMessagePolicy: "File",
          volumeMounts: [{ mountPath: "/var/run/secrets/kubernetes.io/serviceaccount", name: volume, readOnly: true }],
        })),
        dnsPolicy: "ClusterFirst",
        ...(!pending && { nodeName: `worker-${node}` }),
        restartPolicy: "Always",
        schedulerName: "default-scheduler",
        serviceAccountName: app.name,
        terminationGracePeriodSeconds: 30,
      },
      status: pending ? waiting : running,
    };
  });
  return { apiVersion: "v1", items, kind: "List", metadata: { resourceVersion: "" } };
}
