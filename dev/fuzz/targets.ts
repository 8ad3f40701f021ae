import * as air from "./air.ts";
import * as files from "./files.ts";
import * as requests from "./requests.ts";
import type { Target } from "./target.ts";

export const TARGETS: Record<string, Target> = { ...air, ...files, ...requests };
