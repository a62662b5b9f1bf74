import type { Address, Engine, EngineForm } from "@/api";

export function formOf(engines: EngineForm[], engine: Engine): EngineForm {
  const form = engines.find((one) => one.engine === engine);
  if (!form) throw new Error(`The engine ${engine} is not registered.`);
  return form;
}

export function blankAddress({ engine, location }: EngineForm): Address {
  return {
    engine,
    ...(location.kind === "file" ? { host: "", port: 0 } : { host: "localhost", port: location.usual_port }),
    database: "",
    user: "",
    tls: { mode: null, ca_file: null, client_cert: null, client_key: null, channel_binding: null },
    ssh: null,
    parameters: { other_hosts: [], server_kind: "any", options: "", application_name: "" },
  };
}

/** Keeps what was typed, as far as it means the same to the other engine. */
export function withEngine(engines: EngineForm[], address: Address, engine: Engine): Address {
  if (engine === address.engine) return address;
  const [from, to] = [formOf(engines, address.engine), formOf(engines, engine)];
  const blank = blankAddress(to);
  if (from.location.kind === "file" || to.location.kind === "file") return blank;
  return {
    ...address,
    engine,
    port: address.port === from.location.usual_port ? blank.port : address.port,
    tls: to.sections.includes("tls") ? { ...address.tls, channel_binding: null } : blank.tls,
    ssh: to.sections.includes("ssh") ? address.ssh : null,
    parameters: blank.parameters,
  };
}

export function suggestedName({ location, sections }: EngineForm, database: string): string {
  if (sections.includes("catalogs")) return database.replace(/[/,].*/, "");
  return location.kind === "file" ? database.replace(/^.*[\\/]/, "").replace(/(.)\.[^.]*$/, "$1") : database;
}
