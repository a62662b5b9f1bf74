import type { ModelSettings } from "@/api";

export interface Preset extends Pick<ModelSettings, "provider" | "base_url" | "parallel"> {
  label: string;
  /** Where to find a model's name. */
  names: string;
}

const openAi: Preset = {
  label: "OpenAI",
  provider: "openai",
  base_url: null,
  parallel: 4,
  names: "A model ID from your OpenAI account.",
};
const anthropic: Preset = {
  label: "Anthropic",
  provider: "anthropic",
  base_url: null,
  parallel: 4,
  names: "A model ID from your Anthropic account.",
};
const other: Preset = {
  label: "Other",
  provider: "openai",
  base_url: "",
  parallel: 4,
  names: "The name that the server uses.",
};

export const presets: Preset[] = [
  openAi,
  anthropic,
  {
    label: "Ollama",
    provider: "openai",
    base_url: "http://localhost:11434/v1",
    parallel: 1,
    names: "As “ollama list” shows it.",
  },
  {
    label: "llama.cpp",
    provider: "openai",
    base_url: "http://localhost:8080/v1",
    parallel: 1,
    names: "Any name, if the server has one model.",
  },
  {
    label: "vLLM",
    provider: "openai",
    base_url: "http://localhost:8000/v1",
    parallel: 4,
    names: "The name given to “vllm serve”.",
  },
  other,
];

export function presetOf({ provider, base_url }: ModelSettings): Preset {
  return presets.find((preset) => preset.provider === provider && preset.base_url === base_url) ?? other;
}
