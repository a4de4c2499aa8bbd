// What a user does in VS Code, and what they see. Each action waits for its own effect.
import assert from "node:assert/strict";
import path from "node:path";
import type { FrameLocator, Locator, Page } from "playwright-core";
import { eventually } from "./wait.ts";

/** One text editor: that of a tab, or one side of a diff. */
export class Editor {
  constructor(readonly element: Locator) {}

  /** The whole text, by way of the clipboard, because only the visible lines are in the page. */
  async text(): Promise<string> {
    const page = this.element.page();
    await page.evaluate(() => navigator.clipboard.writeText(""));
    await this.focus();
    await page.keyboard.press("Control+A");
    await page.keyboard.press("Control+C");
    return eventually(async () => (await page.evaluate(() => navigator.clipboard.readText())) || assert.fail("No text"));
  }

  async focus(): Promise<void> {
    await this.element.locator(".native-edit-context").first().focus();
  }

  /** Select the first occurrence of `text`. */
  async select(text: string): Promise<void> {
    const { keyboard } = this.element.page();
    await this.focus();
    await keyboard.press("Control+Home");
    await keyboard.press("Control+F");
    const find = this.element.locator(".find-widget.visible");
    const term = find.getByRole("textbox", { name: "Find" });
    await term.clear(); // the same term as last time would not move the selection
    await term.fill(text);
    await find.locator(".matchesCount", { hasText: /^1 of/ }).waitFor();
    await find.getByRole("button", { name: "Close" }).click(); // Escape would close a notification first
    await find.waitFor({ state: "detached" });
  }

  /** Type over the first occurrence of `text`, without saving. */
  async replace(text: string, replacement: string): Promise<void> {
    await this.select(text);
    await this.element.page().keyboard.insertText(replacement);
  }

  /** Rest the mouse on the first visible token that holds `text`, until a hover says `expected`. */
  async hover(text: string, expected: RegExp): Promise<Locator> {
    const hover = this.element.page().locator(".monaco-hover:visible", { hasText: expected });
    await eventually(async () => {
      await this.element.page().mouse.move(0, 0);
      await this.element.locator(".view-line span span", { hasText: text }).first().hover();
      await hover.waitFor({ timeout: 2000 });
    });
    return hover;
  }

  get lenses(): Locator {
    return this.element.locator(".codelens-decoration a");
  }

  get errors(): Locator {
    return this.element.locator(".squiggly-error");
  }
}

export class Workbench {
  private readonly input: Locator;
  private readonly picks: Locator;

  constructor(
    readonly page: Page,
    private readonly workspace: string,
  ) {
    this.input = page.locator(".quick-input-box input");
    this.picks = page.locator(".quick-input-list .monaco-list-row");
  }

  /** The editor in the nth column, from 0. */
  editor(column = 0): Editor {
    return new Editor(this.group(column).locator(".editor-instance > .monaco-editor"));
  }

  activeEditor(): Editor {
    return new Editor(this.page.locator(".editor-group-container.active .editor-instance > .monaco-editor"));
  }

  diff(side: "original" | "modified"): Editor {
    return new Editor(this.page.locator(`.monaco-diff-editor .editor.${side} > .monaco-editor`));
  }

  /** The content of the visible webview. For a moment after a change of tabs, two are. */
  webview(): FrameLocator {
    return this.page.locator("iframe.webview.ready:visible").last().contentFrame().frameLocator("#active-frame");
  }

  /** The ops and the groups of the open graph whose own label holds `text`. */
  node(text: string | RegExp): Locator {
    return this.webview().locator(".item > .label", { hasText: text });
  }

  /** The model view's side panel, once it holds `text`. */
  aside(text: string | RegExp = ""): Locator {
    return this.webview().locator("aside", { hasText: text });
  }

  /** The view's list of gathered changes, once it holds `text`. */
  changes(text: string | RegExp = ""): Locator {
    return this.webview().locator(".changes", { hasText: text });
  }

  /** Click a button or a link of the view. */
  async press(name: string): Promise<void> {
    await this.webview().getByRole("button", { name, exact: true }).first().click();
  }

  /** Search in the view, and go to the best match. */
  async find(name: string): Promise<void> {
    const box = this.webview().getByRole("combobox");
    await box.fill(name);
    await box.press("Enter");
  }

  activeTab(name: string | RegExp): Locator {
    return this.page.locator(".tab.active", { hasText: name });
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator(".notification-toast", { hasText: text });
  }

  statusBar(text: string | RegExp): Locator {
    return this.page.locator(".statusbar-item", { hasText: text });
  }

  /** Rest the mouse on the language status, until it says `expected`. */
  async languageStatus(expected: RegExp): Promise<void> {
    await eventually(async () => {
      await this.page.mouse.move(0, 0);
      await this.page.locator('[id="status.languageStatus"]').hover({ timeout: 2000 });
      await this.page.locator(".hover-language-status", { hasText: expected }).waitFor({ timeout: 2000 });
    });
    await this.page.mouse.move(0, 0);
  }

  /** Open a file by its path in the workspace, or by an absolute one. */
  async open(name: string): Promise<Editor> {
    await this.pickFile(name);
    await this.activeTab(path.basename(name)).waitFor();
    const editor = this.editor();
    await editor.element.and(this.page.locator(`[data-uri$="${path.resolve(this.workspace, name)}"]`)).waitFor();
    return editor;
  }

  /** Open a model in its view. */
  async view(name = "inference.json"): Promise<void> {
    await this.pickFile(name);
    await this.webview().locator("aside h1", { hasText: path.basename(name) }).or(this.webview().locator("aside .error")).first().waitFor();
  }

  /** Answer a question that takes a text. */
  async answer(title: string, text: string): Promise<void> {
    await this.page.locator(".quick-input-title", { hasText: title }).waitFor();
    await this.input.fill(text);
    await this.input.press("Enter");
  }

  /** Run a command from the palette, by its full title. */
  async run(title: string): Promise<void> {
    await this.pick("F1", `>${title}`, this.picks.filter({ has: this.page.getByText(title, { exact: true }) }));
  }

  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent("load"), this.run("Developer: Reload Window")]);
  }

  /** Answer a question that lists its answers. */
  async choose(label: string): Promise<void> {
    await this.picks.filter({ has: this.page.getByText(label, { exact: true }) }).click();
  }

  /** The path that the save dialog proposes. */
  async proposedPath(): Promise<string> {
    await eventually(async () => assert.match(await this.input.inputValue(), /^\//));
    await this.picks.first().waitFor();
    return this.input.inputValue();
  }

  /** Answer the save dialog. */
  async saveAs(file: string): Promise<void> {
    await this.proposedPath();
    await this.input.fill(file);
    // The dialog ignores Enter while it is still reading a folder.
    await eventually(async () => {
      if (await this.input.isVisible()) await this.page.keyboard.press("Enter");
      await this.input.waitFor({ state: "hidden", timeout: 2000 });
    });
  }

  /** Close every editor and notification, and drop unsaved edits. */
  async reset(): Promise<void> {
    await this.page.keyboard.press("Escape");
    const tabs = this.page.locator(".tabs-container .tab");
    // Closing a tab can close another, and the last scenario can still open one, so each attempt counts anew.
    while (await tabs.count()) {
      await eventually(async () => {
        const open = await tabs.count();
        if (open === 0) return;
        await this.run("View: Revert and Close Editor");
        await tabs.nth(open - 1).waitFor({ state: "detached", timeout: 3000 });
      });
    }
    if (await this.notification(/./).count()) await this.run("Notifications: Clear All Notifications");
  }

  private group(column: number): Locator {
    return this.page.locator(".editor-group-container").nth(column);
  }

  /** Click a file in Quick Open, and wait for nothing. */
  async pickFile(name: string): Promise<void> {
    const file = path.resolve(this.workspace, name);
    const { dir, base } = path.parse(file);
    const folder = this.page.locator(".label-description", { hasText: new RegExp(`(^|/)${path.basename(dir)}$`) });
    const named = this.picks.filter({ has: this.page.getByText(base, { exact: true }) });
    const anyFolder = this.page.locator(".label-description", { hasText: /./ });
    await this.pick("Control+P", file, dir === this.workspace ? named.filter({ hasNot: anyFolder }) : named.filter({ has: folder }));
  }

  private async pick(key: string, typed: string, rows: Locator): Promise<void> {
    // For a moment the list is still the unfiltered one, and a click would land on whatever then takes the row's place.
    const row = rows.filter({ has: this.page.locator(".highlight") }).first();
    // An open palette does not learn of commands that are enabled later, so each attempt opens it anew.
    await eventually(async () => {
      if (await this.input.isVisible()) await this.input.press("Escape");
      await this.page.keyboard.press(key);
      await this.input.fill(typed, { timeout: 2000 });
      // An editor that takes the focus late closes the palette, so the click belongs to the attempt.
      await row.click({ timeout: 5000 });
    });
  }
}
