#!/bin/sh
# Shows that an executable starts and works both ends of a delegation, with nothing but a POSIX shell.
# Usage: sh build/smoke.sh [emulator and its options] /absolute/path/to/subrief
set -eu

home=$(mktemp -d)
trap 'cd / && rm -rf "$home" || :' EXIT
# A Windows program cannot open the paths of Git Bash.
if command -v cygpath >/dev/null; then home=$(cygpath -m "$home"); fi
export HOME="$home" USERPROFILE="$home" CLAUDE_CONFIG_DIR="$home/config" CLAUDE_PROJECT_DIR="$home/project"
export SUBRIEF_MANAGED_SETTINGS_DIR="$home/managed"
mkdir "$CLAUDE_CONFIG_DIR" "$CLAUDE_PROJECT_DIR"
cd "$CLAUDE_PROJECT_DIR"

expect() {
  case $3 in
    *"$2"*) echo "ok: $1" ;;
    *)
      echo "failed: $1. Expected \"$2\" in: $3" >&2
      exit 1
      ;;
  esac
}

payload() {
  printf '{"hook_event_name":"%s","session_id":"smoke","transcript_path":"%s/smoke.jsonl","cwd":"%s",%s}' \
    "$1" "$home" "$CLAUDE_PROJECT_DIR" "$2"
}

"$@" --version
"$@" install --global --yes >/dev/null
expect "install registers the hooks" "hook --event SubagentStop" "$(cat "$CLAUDE_CONFIG_DIR/settings.json")"

cat >"$home/smoke.jsonl" <<'EOF'
{"type":"user","uuid":"u1","parentUuid":null,"message":{"role":"user","content":"The billing service listens on port 48213."}}
{"type":"assistant","uuid":"u2","parentUuid":"u1","message":{"id":"m1","role":"assistant","content":[{"type":"tool_use","id":"call1","name":"Agent","input":{}}]}}
EOF
call='"permission_mode":"default","tool_name":"Agent","tool_use_id":"call1"'
input='"tool_input":{"description":"Check billing","prompt":"Check the billing service.","subagent_type":"general-purpose"}'
expect "a task gets a brief" "port 48213" "$(payload PreToolUse "$call,$input" | "$@" hook --event PreToolUse)"

agent='"agent_id":"a1","agent_type":"general-purpose"'
expect "a subagent gets the contract" "[subrief] Report budget" \
  "$(payload SubagentStart "$agent" | "$@" hook --event SubagentStart)"

echo '{"type":"user","message":{"role":"user","content":"Check the billing service."}}' >"$home/agent-a1.jsonl"
report=$(awk 'BEGIN { for (i = 0; i < 800; i++) printf "Finding %d holds. ", i }')
stop="$agent,\"permission_mode\":\"default\",\"stop_hook_active\":false,\"agent_transcript_path\":\"$home/agent-a1.jsonl\""
expect "a long report is sent back" '"block"' \
  "$(payload SubagentStop "$stop,\"last_assistant_message\":\"$report\"" | "$@" hook --event SubagentStop)"
expect "the report is saved whole" "$report" "$(cat "$home"/subrief/reports/*/full-report.md)"
