import { Shell } from "../../dev/testing/shell.ts";
import { formatDocument } from "../../documents.ts";
import { readDocument } from "../../platform/documents.ts";
import { CONSISTENCY_PROOF } from "./consistency.ts";

Deno.test("a consistency proof links two sealed checkpoints, and no altered one does", async () => {
  using shell = await Shell.withKeys("--audit ml-dsa");
  const verify = "sibauth audit verify --trust keys/root.pub";
  await shell.ok(
    `for count in 3 4; do
      sibauth sign --key keys/cell --count $count sib1.hex; sibauth audit seal --key keys/cell -o checkpoint-$count
    done
    sibauth audit export --key keys/cell -o archive
    sibauth audit proof --trust keys/root.pub --since checkpoint-3 -o proof archive; ${verify} proof`,
    /^consistent: .* from 3 entries .* to 7/m,
  );
  const proof = readDocument(CONSISTENCY_PROOF, shell.path("proof")), { older, checkpoint, path } = proof;
  for (
    const change of [
      { path: path.toReversed() },
      { older: checkpoint, checkpoint: older },
      { older: { ...older, timeMs: 1 } },
      { checkpoint: { ...checkpoint, timeMs: 1 } },
    ]
  ) {
    shell.write("altered", formatDocument(CONSISTENCY_PROOF, { ...proof, ...change }));
    await shell.exits(1, `${verify} altered`);
  }
});
