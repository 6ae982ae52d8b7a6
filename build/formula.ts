import { license } from "../package.json";
import { downloadFolder, repositoryUrl } from "./base-url.ts";
import { archiveName, TARGETS, type Target } from "./targets.ts";

export interface Release {
  version: string;
  baseUrl: string;
  /** SHA-256 by archive name. */
  checksums: ReadonlyMap<string, string>;
}

/** The Homebrew formula, for those of macOS and glibc Linux that the release has an archive for. */
export function renderFormula(release: Release): string {
  return `class Subrief < Formula
  desc "Briefs the subagents of coding agents, and shortens their reports"
  homepage "${repositoryUrl(release.baseUrl) ?? release.baseUrl}"
${isVersionScanned(release) ? "" : `  version "${release.version}"\n`}  license "${license}"
${systemBlock("darwin", release)}${systemBlock("linux", release)}
  def install
    bin.install "subrief"
    doc.install "THIRD-PARTY-NOTICES"
    generate_completions_from_executable(bin/"subrief", "completions")
  end

  def caveats
    <<~EOS
      To register it with Claude Code, run:
        subrief install
      For Codex CLI or OpenCode, add --host codex or --host opencode.
      Before you remove the formula, run:
        subrief uninstall
    EOS
  end

  test do
    assert_match version.to_s, shell_output("#{bin}/subrief --version")

    ENV["CLAUDE_CONFIG_DIR"] = (testpath/"claude").to_s
    (testpath/"claude/subrief.json").write '{"enabled": true}'
    payload = {
      hook_event_name: "SubagentStart",
      session_id:      "brew-test",
      transcript_path: (testpath/"brew-test.jsonl").to_s,
      cwd:             testpath.to_s,
      agent_id:        "a1",
      agent_type:      "general-purpose",
    }
    answer = pipe_output("#{bin}/subrief hook --event SubagentStart", JSON.generate(payload), 0)
    assert_match "[subrief] Report budget", JSON.parse(answer).dig("hookSpecificOutput", "additionalContext")
  end
end
`;
}

/**
 * Whether Homebrew reads the right version from the archives' address, in which case `brew audit` rejects a formula
 * that states it too. From other addresses it would read the 64 at the end of an archive's name.
 */
function isVersionScanned({ version, baseUrl }: Release): boolean {
  if (/^[\d.]+-(?:alpha|beta|pre|rc)\.?\d{0,2}$/.test(version)) return true;
  const folder = `${downloadFolder(baseUrl, version)}/`;
  return /github\.com\/.+\/releases\/download\/v?([\d.]+)\//.exec(folder)?.[1] === version;
}

function systemBlock(os: Target["os"], { version, baseUrl, checksums }: Release): string {
  const cpuBlocks = TARGETS.filter((target) => target.os === os && !target.musl).flatMap((target) => {
    const name = archiveName(target, version);
    if (!checksums.has(name)) return [];
    return `    on_${target.cpu === "arm64" ? "arm" : "intel"} do
      url "${downloadFolder(baseUrl, version)}/${name}"
      sha256 "${checksums.get(name)}"
    end
`;
  });
  return cpuBlocks.length === 0
    ? ""
    : `\n  on_${os === "darwin" ? "macos" : "linux"} do\n${cpuBlocks.join("")}  end\n`;
}
