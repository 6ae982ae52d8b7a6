// Runs Bun again with these arguments, in a hidden console. Wine gives none to a program whose output is not a
// terminal, and PowerShell then exits with status 0 before it has run anything.
const child = Bun.spawn([process.execPath, ...process.argv.slice(2)], {
  stdio: ["ignore", "pipe", "pipe"],
  windowsHide: true,
});
const forward = async (from: ReadableStream<Uint8Array>, to: NodeJS.WriteStream) => {
  for await (const chunk of from) to.write(chunk);
};
await Promise.all([forward(child.stdout, process.stdout), forward(child.stderr, process.stderr)]);
process.exitCode = await child.exited;

export {};
