import { type HtmlContent, html, type Markup } from "./markup";
import { STYLE } from "./style";

export function page(title: string, body: HtmlContent): string {
  return html`<!doctype html>
    <html lang="en">
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${title}</title>
    ${STYLE}
    <main><h1>${title}</h1>
    ${body}</main>
    </html>
    `.source;
}

export function section(title: string, ...body: HtmlContent[]): Markup {
  return html`<section><h2>${title}</h2>${body}</section>`;
}

export function paragraph(text: HtmlContent): Markup {
  return html`<p>${text}</p>`;
}

export function list(items: readonly string[]): Markup {
  return html`<ul>${items.map((item) => html`<li>${item}</li>`)}</ul>`;
}

export function folded(summary: string, body: HtmlContent): Markup {
  return html`<details><summary>${summary}</summary>${body}</details>`;
}

export function headlines(...items: HtmlContent[]): Markup {
  return html`<dl>${items}</dl>`;
}

export function headline(title: string, value: number, format: (value: number) => string, note: string): Markup {
  return html`<div><dt>${title}</dt><dd class="${value < 0 && "loss"}">${format(value)}</dd><dd>${note}</dd></div>`;
}
