/** SIB1s from real cells. They are other people's data, so they lie beside the checkout and may be absent. */

export interface CorpusRow {
  name: string;
  source: string;
  /** The transport block as received, padding included. */
  hex: string;
  messageBytes: number;
  plmn: string;
  tac: number | null;
  nci: string;
}

function load(): CorpusRow[] {
  try {
    return JSON.parse(Deno.readTextFileSync(new URL("../../../shared/sib1/corpus.json", import.meta.url)));
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return [];
    throw error;
  }
}

/** Empty where the file is absent; tests that need it then set `ignore`. */
export const corpus: CorpusRow[] = load();
