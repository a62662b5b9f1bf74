import { execFile, spawn } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import axe from "axe-core";
import { Builder, By, Key, type WebDriver } from "selenium-webdriver";
import { expect, onTestFinished, vi } from "vitest";
import { end, freePort, temporaryFolder } from "./processes";

const PATIENCE = { timeout: 60_000, interval: 100 };

const BINARIES = process.env.TABLEKEEP_BINARIES ?? join(process.env.CARGO_TARGET_DIR ?? "target", "debug");

/** A program that `cargo build` made. */
export const built = (name: string) => resolve(BINARIES, name);

/** Runs the `tablekeep` command on a workspace, and gives its output. */
export async function tablekeep(home: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(built("tablekeep"), ["--home", home, ...args])).stdout;
}

export async function setModel(home: string, url: string) {
  await tablekeep(home, "model", "set", "--provider=openai", "--name=scripted", `--base-url=${url}`);
}

/** Opens the window on a new workspace that holds the sample shop. */
export async function openShop(): Promise<AppWindow> {
  const home = temporaryFolder();
  await tablekeep(home, "demo");
  return openWindow(home);
}

/** Opens the real window for one test, on a new workspace unless it is given one, at its first connection. */
export async function openWindow(...how: Parameters<typeof startWindow>): Promise<AppWindow> {
  const window = await startWindow(...how);
  await window.openFirstConnection();
  return window;
}

/** Starts the window, and leaves it on the screen that it opens on. */
export async function startWindow(
  home = temporaryFolder(),
  program: { binary: string; args?: string[] } = { binary: built("tablekeep-desktop") },
  variables: Record<string, string> = {},
): Promise<AppWindow> {
  if (!process.env.TABLEKEEP_TEST_SESSION)
    throw new Error("Run this under scripts/session, which has a keyring of its own.");
  const port = await freePort();
  const env = { ...process.env, ...variables, TABLEKEEP_HOME: home, TAURI_WEBVIEW_AUTOMATION: "true" };
  const service = spawn("WebKitWebDriver", [`--port=${port}`], { env, stdio: "ignore" });
  onTestFinished(() => end(service));
  const url = `http://127.0.0.1:${port}`;
  await vi.waitFor(() => fetch(`${url}/status`), PATIENCE);
  const capabilities = {
    browserName: "wry",
    "webkitgtk:browserOptions": program,
  };
  const driver = await new Builder().usingServer(url).withCapabilities(capabilities).build();
  const window = new AppWindow(driver, home);
  onTestFinished(async ({ task }) => {
    try {
      if (task.result?.state === "fail") await window.screenshot("failure");
    } finally {
      await window.close();
    }
  });
  return window;
}

/** Runs in the page: the first enabled control of that name, inside the topmost dialog if one is open. */
const FIND_CONTROL = `
  const [name, selector] = arguments;
  const scope = [...document.querySelectorAll("[role=dialog]")].at(-1) ?? document;
  const named = (control) => [control.ariaLabel, control.labels?.[0]?.innerText, control.innerText]
    .some((text) => text && [text, ...text.split("\\n")].some((part) => part.trim() === name));
  return [...scope.querySelectorAll(selector)]
    .find((control) => !control.disabled && control.ariaDisabled !== "true" && named(control));`;

/**
 * Runs in the page. The driver clicks where a control was, and the page may have drawn something else there since.
 * Such a click is swallowed, and `aim.missed` says so.
 */
const AIM_AT = `
  if (!window.aim)
    for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
      addEventListener(type, (event) => {
        const { control } = aim;
        if (!control || !aim.missed) return;
        if (!control.contains(event.target) || control.disabled || control.ariaDisabled === "true") {
          event.preventDefault();
          event.stopImmediatePropagation();
        } else if (type === "click" || control.matches("[aria-haspopup], [role=tab], [role=menuitem]")) aim.missed = false;
      }, true);
  window.aim = { control: arguments[0], missed: true };`;

export class AppWindow {
  constructor(
    readonly driver: WebDriver,
    readonly home: string,
  ) {}

  private closed?: Promise<void>;

  close(): Promise<void> {
    this.closed ??= this.driver.quit();
    return this.closed;
  }

  private async control(name: string, selector: string) {
    const found = await this.driver.executeScript<ReturnType<WebDriver["findElement"]> | null>(
      FIND_CONTROL,
      name,
      selector,
    );
    if (!found) throw new Error(`Nothing is named "${name}" in:\n${await this.text()}`);
    return found;
  }

  /** Clicks the button, tab, menu item, checkbox or row of that name, once it can be clicked. */
  async click(name: string) {
    const selector =
      "button, summary, [type=radio], [type=checkbox], [role=menuitem], [role=option], [role=row]";
    await vi.waitFor(async () => {
      const control = await this.control(name, selector);
      await this.driver.executeScript(AIM_AT, control);
      await control.click();
      const missed = await this.driver.executeScript(
        "if (window.aim) { aim.control = null; return aim.missed }",
      );
      if (missed) throw new Error(`"${name}" moved before it was clicked.`);
    }, PATIENCE);
  }

  /** Replaces the text of the field with that label. */
  async type(label: string, text: string) {
    const field = await vi.waitFor(() => this.control(label, "input, textarea"), PATIENCE);
    await this.driver.executeScript("arguments[0].focus(); arguments[0].select()", field);
    await this.press(Key.BACK_SPACE, text);
  }

  async choose(label: string, option: string) {
    const field = await vi.waitFor(() => this.control(label, "select"), PATIENCE);
    await field.findElement(By.xpath(`option[. = "${option}"]`)).click();
  }

  /** Sends keys to whatever has the focus. */
  async press(...keys: string[]) {
    await this.driver
      .actions()
      .sendKeys(...keys)
      .perform();
  }

  /** Gives a path to the system's file picker, which is outside the page and so beyond the driver. */
  async pick(title: string, path: string) {
    const xdotool = (...args: string[]) => promisify(execFile)("xdotool", args, PATIENCE);
    const picker = (await xdotool("search", "--sync", "--onlyvisible", "--name", title)).stdout.trim();
    await xdotool("windowfocus", "--sync", picker, "key", "ctrl+l", "ctrl+a", "type", path);
    // The picker ignores Enter until it has looked at what was typed.
    await vi.waitFor(
      async () => {
        const isOpen = await xdotool("search", "--onlyvisible", "--name", title).then(
          () => true,
          () => false,
        );
        if (!isOpen) return;
        await xdotool("key", "Return");
        throw new Error(`The picker "${title}" is still open.`);
      },
      { ...PATIENCE, interval: 1000 },
    );
  }

  async pressWithControl(key: string) {
    await this.driver.actions().keyDown(Key.CONTROL).sendKeys(key).keyUp(Key.CONTROL).perform();
  }

  /** What the matching elements show, with each run of whitespace as one space. */
  text(selector = "body"): Promise<string> {
    const script =
      "return [...document.querySelectorAll(arguments[0])].map((part) => part.innerText).join(' ')";
    return this.driver.executeScript<string>(script, selector).then((text) => text.replace(/\s+/g, " "));
  }

  async sees(text: string, selector?: string) {
    await expect.poll(() => this.text(selector)).toContain(text);
  }

  async seesNo(text: string, selector?: string) {
    await expect.poll(() => this.text(selector)).not.toContain(text);
  }

  /** Waits until the control of that name has the keyboard's focus. */
  async seesFocusOn(name: string) {
    const script = `const { ariaLabel, labels, innerText } = document.activeElement;
      return (ariaLabel ?? labels?.[0]?.innerText ?? innerText).trim()`;
    await expect.poll(() => this.driver.executeScript(script)).toBe(name);
  }

  /** From the overview. With no connection it stays on the first-run screen. */
  async openFirstConnection() {
    await expect.poll(() => this.text("main h1, main .empty")).not.toBe("");
    const script = `return document.querySelector(".sidebar-connections [title]")?.title`;
    const name = await this.driver.executeScript<string | null>(script);
    if (!name) return;
    await this.click(name);
    await this.sees(name, "main h1");
  }

  /** Goes to the best match of quick open. */
  async goTo(name: string) {
    // A key that comes before the first screen is drawn is heard by nothing.
    await this.sees("Go to", ".shell");
    await this.pressWithControl("k");
    await this.type("Go to a table, term, connection or screen", name);
    await this.sees(name, "[role=dialog] [role=option][aria-selected=true]");
    await this.press(Key.ENTER);
  }

  async resize(width: number, height: number) {
    await this.driver.manage().window().setRect({ width, height });
    await expect.poll(() => this.driver.executeScript("return innerWidth")).toBe(width);
  }

  /** Fails on any finding of axe, and takes a screenshot if they are asked for. */
  async review(name: string) {
    await this.screenshot(name);
    await this.driver.executeScript(`if (!window.axe) { ${axe.source} }`);
    const findings = await this.driver.executeScript(`return axe.run().then(({ violations }) =>
      violations.flatMap(({ id, nodes }) => nodes.map((node) => id + ": " + node.html + " " + node.failureSummary)))`);
    expect.soft(findings, name).toEqual([]);
  }

  /** Saves NAME.png in the folder that TABLEKEEP_SCREENSHOTS names, if it is set. */
  async screenshot(name: string, folder = process.env.TABLEKEEP_SCREENSHOTS) {
    if (!folder || this.closed) return;
    await this.driver.executeAsyncScript("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))");
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${name}.png`), await this.driver.takeScreenshot(), "base64");
  }

  /** The workspace's files that hold this text in any byte. */
  filesHolding(text: string): string[] {
    const holds = (path: string) => {
      try {
        return readFileSync(path).includes(text);
      } catch (error) {
        // The window removes its lock files as it goes.
        if ((error as NodeJS.ErrnoException).code === "ENOENT") return false;
        throw error;
      }
    };
    return readdirSync(this.home, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && holds(join(entry.parentPath, entry.name)))
      .map((entry) => entry.name);
  }
}
