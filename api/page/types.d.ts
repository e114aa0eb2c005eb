// The parts of the API's answers that the page reads. openapi/openapi.yaml describes them in full.

interface CpuCache {
  size: number;
  type: string;
  level: number;
}

interface Core {
  core_id: number;
  socket_id: number;
  thread_ids: number[] | null;
  caches: CpuCache[] | null;
  uncore_caches: CpuCache[] | null;
}

interface NumaNode {
  node_id: number;
  memory: number;
  cores: Core[] | null;
  caches: CpuCache[] | null;
}

interface Machine {
  vendor_id: string;
  num_cores: number;
  cpu_frequency_khz: number;
  memory_capacity: number;
  swap_capacity: number;
  topology: NumaNode[] | null;
  network_devices: { name: string; mac_address: string; speed: number; mtu: number }[] | null;
}

interface Providers {
  providers: { name: string; fields: string[]; problems: { source: string; error: string }[] }[];
  hardware: Machine;
}

interface Capacity {
  capacity: Record<string, string>;
  allocatable: Record<string, string>;
}

interface Filesystem {
  device: string;
  mountpoint: string;
  capacity: number;
  usage: number;
}

interface Spec {
  creation_time: string;
  aliases?: string[];
  image?: string;
  labels?: Record<string, string>;
  cpu?: { limit: number; mask?: string; quota?: number; period?: number };
  memory?: { limit?: number; reservation?: number };
  processes?: { limit?: number };
}

interface Sample {
  timestamp: string;
  has_cpu: boolean;
  has_memory: boolean;
  cpu: {
    usage: { total: number; system: number };
    cfs: { periods: number; throttled_periods: number; throttled_time: number };
  };
  memory: { usage: number; working_set: number };
  network?: { interfaces?: { rx_bytes: number; tx_bytes: number }[] };
  diskio?: { io_service_bytes?: { stats: Record<string, number> }[] };
}

interface Statistics {
  present: boolean;
  mean: number;
  max: number;
  fifty: number;
  ninety: number;
  ninetyfive: number;
}

interface SpanUsage {
  percent_complete: number;
  cpu: Statistics;
  memory: Statistics;
}

interface Summary {
  latest_usage: { cpu: number; memory: number };
  minute_usage: SpanUsage;
  hour_usage: SpanUsage;
  day_usage: SpanUsage;
}

interface Process {
  pid: number;
  user: string;
  cmd: string;
  status: string;
  percent_cpu: number;
  rss: number;
}

interface ContainerEvent {
  container_name: string;
  timestamp: string;
  event_type: string;
}

// Something on the page that can fetch what it shows.
interface View {
  element: HTMLElement;
  refresh(): Promise<unknown>;
  close?(): void;
}
