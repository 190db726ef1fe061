// The remote methods and their types. docs/edit.md says what each does.

export type Vector = [x: number, y: number, z: number];

/** The base layer, the durable overlay, and the one that is never saved. */
export type Layer = "@root@" | "@runtime@" | "@view@";

interface Assignment {
  path: string;
  name: string;
  type_name: string;
  value: string;
  /** The value is in the stage's own units and axes, and is written as given. */
  stage_units?: boolean;
}

/** Lengths are in metres with Y up. An attribute's `value` is a USDA literal, but a `string` is given raw. */
export type Op =
  | { op: "ReplaceSource" | "Restore"; text: string }
  | { op: "AddPrim"; parent_path: string; name: string; type_name?: string; reference?: string }
  | { op: "RemovePrim"; path: string }
  | { op: "MovePrim"; from_path: string; to_path: string }
  | { op: "SetTranslate" | "SetRotate"; path: string; value: Vector }
  | ({ op: "SetAttribute" } & Assignment)
  | ({ op: "SetTimeSample"; time: number } & Assignment)
  | { op: "RemoveTimeSample"; path: string; name: string; time: number }
  | { op: "SetRelationship"; path: string; name: string; targets: string[] }
  | { op: "SetConnection"; path: string; name: string; type_name: string; sources: string[] }
  | { op: "SetApiSchemas"; path: string; schemas: string[] }
  | { op: "SetVariantSelection"; path: string; variant_set: string; variant: string }
  | { op: "SetPayload"; path: string; asset_paths: string[] }
  | { op: "SetActive"; path: string; active: boolean }
  | {
      op: "AttachComponent";
      host_path: string;
      name: string;
      asset: string;
      placement?: Vector;
      rotation?: Vector;
      joint?: "fixed" | "revolute" | "prismatic";
      axis?: "X" | "Y" | "Z";
    }
  | { op: "DetachComponent"; host_path: string; name: string };

export interface Diagnostic {
  severity: "warning" | "error";
  code: string;
  file: string;
  line: number | null;
  path: string;
  message: string;
  mend: string | null;
}

export interface Generation {
  generation: number;
}

export interface DocumentInfo extends Generation {
  doc: number;
  name: string;
  file: string | null;
  twin: string | null;
  dirty: boolean;
  read_only: boolean;
  recovered: boolean;
  changed_on_disk: boolean;
  undo_count: number;
  redo_count: number;
  undo_label: string | null;
  redo_label: string | null;
  source_error: string | null;
  warning: string | null;
}

export interface StageInfo extends Generation {
  default_prim: string | null;
  up_axis: string;
  meters_per_unit: number;
  start_time: number | null;
  end_time: number | null;
  time_codes_per_second: number;
  prim_count: number;
  cameras: string[];
  /** The prims that have variant sets. */
  domes: string[];
  variant_prims: string[];
}

interface Identity {
  path: string;
  type_name: string;
  flags: ("active" | "defined" | "abstract" | "unloaded" | "has_payload" | "instance" | "in_instance")[];
}

export interface PrimSummary extends Identity {
  child_count: number;
}

export interface PrimList extends Generation {
  prims: PrimSummary[];
  total: number;
}

export interface PrimInfo extends Identity, Generation {
  kind: string | null;
  api_schemas: string[];
  properties: string[];
  children: string[];
  variant_sets: Record<string, { selection: string | null; variants: string[] }>;
}

export interface Opinion {
  layer: string;
  path: string;
  line: number | null;
  /** The arcs that lead from the prim to it. */
  arcs: { arc: string; layer: string; path: string; ancestral: boolean }[];
  says: string;
  wins: boolean;
}

export interface Property {
  name: string;
  /** "rel" for a relationship, which has no `value` or `source`. */
  type: string;
  /** As USDA. An array is cut after eight elements. */
  value?: string | null;
  source?: "none" | "fallback" | "default" | "timeSamples" | "spline" | "clips" | "block" | "edit";
  targets: string[];
  /** Strongest first. */
  opinions: Opinion[];
}

/** Vectors and matrices are flat arrays, and quaternions are x, y, z, w. */
export type Value = null | boolean | number | string | Value[];

export interface Attribute extends Generation {
  type_name: string;
  value: Value;
  times: number[];
  connections: string[];
  total?: number;
  resolved?: string[];
}

export interface WorldState extends Generation {
  preview?: number;
  doc: number | null;
  state: "loading" | "ready" | "failed";
  projection_ready: boolean;
  failure: string | null;
  time: number | null;
  entity_count: number;
  prims_read: number;
}

export interface Batch {
  layer: Layer;
  ops: Op[];
  label?: string | null;
}

export interface Proposal extends Batch {
  proposal: number;
  scope: "SourceAsset" | "Assembly" | "InstanceOverride";
  parent_gen: number;
  muted: boolean;
  conflict: string | null;
}

export interface Page {
  offset?: number;
  limit?: number;
}

export interface Change extends Generation {
  doc: number;
  /** Prims to read again, with all below them. */
  resynced: string[];
  /** Prims and properties of which only values changed. */
  changed: string[];
}

interface Method<Params, Result = object> {
  params: Params;
  result: Result;
}

type Doc<More = object> = { doc: number } & More;
type At<More = object> = Doc<{ path: string } & More>;
type View<More = object> = { preview?: number } & More;
type Guarded<More = object> = Doc<{ parent_gen?: number } & More>;
type WorldReport = WorldState & { diagnostics: Diagnostic[]; missing_assets: string[] };

/** A server with more methods can add them by declaration merging. */
export interface Methods {
  "rpc.discover": Method<{ prefix?: string }, { methods: { name: string; summary: string }[] }>;
  "document.open": Method<{ path: string; read_only?: boolean }, DocumentInfo>;
  "document.create": Method<{ name?: string; text?: string }, DocumentInfo>;
  "document.list": Method<object, { documents: DocumentInfo[]; failure: string | null }>;
  "document.describe": Method<Doc, DocumentInfo>;
  "document.text": Method<Doc<{ layer: Layer | "@composed@" }>, Generation & { text: string }>;
  "document.diagnostics": Method<
    Doc,
    { diagnostics: Diagnostic[]; layers: string[]; missing_layers: string[] }
  >;
  "document.check": Method<Doc, { errors: number; warnings: number; diagnostics: Diagnostic[] }>;
  "document.export": Method<
    Doc<{ format: "usdz" | "glb" }>,
    Generation & { data: string; diagnostics: Diagnostic[] }
  >;
  "document.save": Method<Doc<{ path?: string; overwrite?: boolean }>, DocumentInfo>;
  "document.reload": Method<Doc<{ discard?: boolean }>, DocumentInfo>;
  "document.close": Method<Doc<{ discard?: boolean }>>;
  "document.subscribe": Method<Doc, Generation>;
  "document.unsubscribe": Method<Doc>;
  "document.apply": Method<Guarded<Batch>, Generation & { warnings?: Diagnostic[] }>;
  "document.undo": Method<Guarded, Generation>;
  "document.redo": Method<Guarded, Generation>;
  "document.sync": Method<Doc<{ generation?: number }>, Generation & { snapshot: boolean; batches: Batch[] }>;
  "document.resolve": Method<
    At<{ layer: Layer; authored_children?: boolean }>,
    Generation & { scope: "local" | "override_only" | "missing"; authored_children?: string[] }
  >;
  "proposal.create": Method<Doc<Batch & Pick<Proposal, "scope" | "parent_gen">>, { proposal: number }>;
  "proposal.list": Method<Doc, { proposals: Proposal[] }>;
  "proposal.review": Method<Doc<{ proposal: number; action: "mute" | "unmute" | "reject" }>, Generation>;
  "proposal.commit": Method<Doc<{ proposal: number }>, Generation>;
  "stage.describe": Method<Doc, StageInfo>;
  "prim.get": Method<At, PrimInfo>;
  "prim.list": Method<
    Doc<Page & { path?: string; depth?: number; schema?: string; search?: string }>,
    PrimList
  >;
  "prim.metadata": Method<At<{ field: string; name?: string }>, Generation & { value: Value }>;
  "prim.properties": Method<
    At<{ time?: number; fallbacks?: boolean }>,
    Generation & { properties: Property[] }
  >;
  "attribute.get": Method<At<Page & { name: string; time?: number }>, Attribute>;
  "relationship.get": Method<At<{ name: string }>, Generation & { targets: string[] }>;
  "world.mount": Method<Doc<{ root?: string }>, WorldReport>;
  "world.unmount": Method<object>;
  "world.describe": Method<View, WorldReport>;
  "world.set_time": Method<View<{ time?: number }>, WorldState>;
  "preview.open": Method<Doc<{ root?: string }>, WorldReport & { preview: number }>;
  "preview.close": Method<{ preview: number }>;
  "preview.list": Method<object, { previews: WorldState[] }>;
  "patch.subscribe": Method<View>;
  "patch.unsubscribe": Method<View>;
}

export interface Notifications {
  "document.changed": Change;
  "document.closed": Doc<Generation>;
  "notices.lost": object;
}
