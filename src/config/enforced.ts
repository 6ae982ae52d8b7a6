// The settings that do not hold as they are written, because the host or another setting overrules them.

import type { Config } from "./load-config.ts";
import type { AgentSettings } from "./settings.ts";

interface HostLimits {
  title: string;
  canReplaceReports?: boolean;
}

/** Returns a config to show to a person: each overruled value is replaced, with the reason as its source. */
export function asEnforced(config: Config, { title, canReplaceReports = true }: HostLimits): Config {
  const ranked =
    config.settings.ranker === "jev" ? overruled(config, { briefStyle: "full" }, "the Jev ranker") : config;
  return canReplaceReports
    ? ranked
    : overruled(ranked, { overflow: "send-back" }, `all that ${title} allows`);
}

/** Sets `values` for every agent type. */
function overruled(config: Config, values: Partial<AgentSettings>, source: string): Config {
  const without = (own: Partial<AgentSettings>): Partial<AgentSettings> =>
    Object.fromEntries(Object.entries(own).filter(([key]) => !Object.hasOwn(values, key)));
  return {
    ...config,
    settings: { ...config.settings, ...values },
    sources: { ...config.sources, ...Object.fromEntries(Object.keys(values).map((key) => [key, source])) },
    agents: new Map(config.agents.entries().map(([type, own]) => [type, without(own)])),
  };
}
