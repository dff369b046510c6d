// Drives headless Chromium for tests/browser/rig/browser.hpp. Each line of input is an order, as JSON, and is answered by one
// line: {"result"} or {"error"}.

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import { chromium, type Browser, type Page } from 'playwright-core';

// Only keeps a broken test from hanging.
const LIMIT = 60_000;
const KEEP_OFF_THE_NETWORK = [
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

const pages: Page[] = [];
// Uncaught errors, alerts, and whatever the Content-Security-Policy had to stop.
const faults: string[] = [];

async function newPage(browser: Browser, locale: string, scheme: string): Promise<number> {
  const page = await browser.newPage({
    locale,
    colorScheme: scheme === 'dark' ? 'dark' : 'light',
    viewport: { width: 1440, height: 860 },
  });
  page.setDefaultTimeout(LIMIT);
  page.on('pageerror', (error) => faults.push(error.stack ?? error.message));
  page.on('console', (message) => {
    if (message.text().includes('Content Security Policy')) faults.push(message.text());
  });
  page.on('dialog', (dialog) => {
    if (dialog.type() !== 'beforeunload') faults.push(`a dialog said: ${dialog.message()}`);
    void dialog.accept();
  });
  return pages.push(page) - 1;
}

async function visitOtherOrigin(page: Page): Promise<void> {
  const server = createServer((_, response) => response.setHeader('Content-Type', 'text/html').end('<p>Elsewhere'));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
}

async function carryOut(
  browser: Browser,
  [verb, index, target, value]: [string, number, string, string],
): Promise<unknown> {
  if (verb === 'page') return newPage(browser, target, value);
  if (verb === 'faults') return faults;
  const page = pages[index];
  if (!page) throw new Error(`there is no page ${index}`);
  const element = () => page.locator(target).first();
  const verbs: Record<string, (() => Promise<unknown>) | undefined> = {
    open: async () => (await page.goto(target))?.status(),
    elsewhere: () => visitOtherOrigin(page),
    click: () => element().click(),
    fill: () => element().fill(value),
    press: () => page.keyboard.press(target),
    text: () => element().innerText(),
    count: () => page.locator(target).count(),
    see: () => page.locator(target).filter({ hasText: value }).first().waitFor(),
    gone: () => element().waitFor({ state: 'detached' }),
    evaluate: () => page.evaluate(target),
    screenshot: async () => (await page.screenshot({ path: target })).length,
  };
  const action = verbs[verb];
  if (!action) throw new Error(`there is no verb ${verb}`);
  return action().catch(async (error: unknown) => {
    throw new Error(
      `${String(error)}\nThe page says:\n${(await page.locator('body').innerText()).slice(0, 3000)}\n${faults.join('\n')}`,
    );
  });
}

async function serve(): Promise<void> {
  const executablePath = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', ...KEEP_OFF_THE_NETWORK] });
  for await (const line of createInterface({ input: process.stdin })) {
    const answer = await carryOut(browser, JSON.parse(line) as [string, number, string, string]).then(
      (result) => ({ result: result ?? null }),
      (error: unknown) => ({ error: String(error) }),
    );
    console.log(JSON.stringify(answer));
  }
  await browser.close();
}

void serve();
