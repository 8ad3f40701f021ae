// What an import of the package finds under Node, or where it was installed from git.
throw new Error("sibauth's library needs Deno, and the tarball from `make package`; see docs/start/install.md");
