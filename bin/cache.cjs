/** The directory that an installed sibauth runs code from. dev/scripts/launcher.sh keeps the same one by the same rules. */
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const { dirname, isAbsolute, join } = require("node:path");
const process = require("node:process");

const STICKY = 0o1000;
const isOurs = ({ uid }) => uid === process.geteuid();
const absolute = (path) => path && isAbsolute(path) ? path : undefined;

/** No other user may be able to swap the directory: it is ours, in a parent that is ours or sticky. */
function claim(cache) {
  const parent = dirname(cache);
  if (!fs.existsSync(parent) && isOurs(fs.statSync(dirname(parent)))) {
    fs.mkdirSync(parent, { recursive: true, mode: 0o700 });
  }
  const above = fs.statSync(parent);
  if (!isOurs(above) && !(above.mode & STICKY)) throw new Error("it lies in another user's directory");
  fs.mkdirSync(cache, { recursive: true, mode: 0o700 });
  const found = fs.lstatSync(cache);
  if (!found.isDirectory() || !isOurs(found)) throw new Error("it is a link, or another user's");
  if (found.mode & 0o077) fs.chmodSync(cache, 0o700);
  fs.accessSync(cache, fs.constants.W_OK);
  return cache;
}

exports.privateCache = () => {
  const { XDG_CACHE_HOME, HOME, TMPDIR } = process.env;
  const home = absolute(XDG_CACHE_HOME) ?? (absolute(HOME) && join(HOME, ".cache"));
  const temporary = join(absolute(TMPDIR) ?? "/tmp", `sibauth-cache-${process.geteuid()}`);
  let causes = "";
  for (const cache of home ? [join(home, "sibauth"), temporary] : [temporary]) {
    try {
      return claim(cache);
    } catch (error) {
      causes += `\n  ${cache}: ${error.message}`;
    }
  }
  throw new Error(`it has no private cache${causes}\nhint:  set XDG_CACHE_HOME to a directory of your own`);
};

/** The directory that `fill` makes of these inputs. It arrives by a rename, so first runs may overlap or be killed. */
exports.cached = (cache, inputs, fill) => {
  const hash = createHash("sha256");
  for (const input of inputs) hash.update(`${input.length} `).update(input);
  const directory = join(cache, `source-${hash.digest("hex").slice(0, 24)}`);
  if (fs.existsSync(directory)) return directory;
  const work = fs.mkdtempSync(join(cache, "partial."));
  try {
    fill(work);
    fs.renameSync(work, directory);
  } catch (error) {
    fs.rmSync(work, { recursive: true, force: true });
    if (!fs.existsSync(directory)) throw error;
  }
  return directory;
};
