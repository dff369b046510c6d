import { autocompletion, closeBrackets, type CompletionSource } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { json } from '@codemirror/lang-json';
import {
  bracketMatching,
  HighlightStyle,
  indentOnInput,
  StreamLanguage,
  syntaxHighlighting,
} from '@codemirror/language';
import { perl } from '@codemirror/legacy-modes/mode/perl';
import { shell } from '@codemirror/legacy-modes/mode/shell';
import { standardSQL } from '@codemirror/legacy-modes/mode/sql';
import { EditorState, type Extension } from '@codemirror/state';
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { call } from '../core/api';

const LOOK = [
  EditorView.theme({
    '&': { height: '100%', fontSize: '13px' },
    '&.cm-focused': { outline: 'none' },
    '.cm-scroller': { fontFamily: 'var(--mono)', lineHeight: '1.55' },
    '.cm-content': { caretColor: 'var(--text)' },
    '.cm-gutters, .cm-tooltip': { background: 'var(--page)', color: 'var(--quiet)', borderColor: 'var(--line)' },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: [tags.propertyName, tags.keyword], color: 'var(--accent)' },
      { tag: tags.string, color: 'var(--good)' },
      { tag: [tags.number, tags.bool], color: 'var(--warn)' },
      { tag: tags.comment, color: 'var(--quiet)' },
    ]),
  ),
];

const jobNames: CompletionSource = async (context) => {
  const typed = context.matchBefore(/"[A-Z][A-Z0-9_.]+/);
  if (!typed) return null;
  const { rows } = await call('console names', { kind: 'job', filter: typed.text.slice(1), limit: 20 });
  return { from: typed.from + 1, options: rows.map((row) => ({ label: row.name })) };
};

function syntaxOf(file: string): Extension {
  const mode = { sql: standardSQL, pl: perl, pm: perl, sh: shell }[file.toLowerCase().split('.').at(-1) ?? ''];
  return mode
    ? StreamLanguage.define(mode)
    : file.endsWith('.json')
      ? [json(), autocompletion({ override: [jobNames] })]
      : [];
}

interface Props {
  file: string;
  text: string;
  readOnly: boolean;
  onChange: (text: string) => void;
}

// It lives in a shadow root, where CodeMirror adds its styles in a way that the Content-Security-Policy allows.
export function Code({ file, text, readOnly, onChange }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>();
  const report = useRef(onChange);
  report.current = onChange;

  useLayoutEffect(() => {
    const root = host.current?.shadowRoot ?? host.current?.attachShadow({ mode: 'open' });
    const editor = new EditorView({
      parent: root,
      root,
      doc: text,
      extensions: [
        lineNumbers(),
        history(),
        bracketMatching(),
        closeBrackets(),
        indentOnInput(),
        highlightSpecialChars(),
        LOOK,
        syntaxOf(file),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        EditorState.readOnly.of(readOnly),
        // A file keeps the line ends that it has.
        text.includes('\r\n') && !/(^|[^\r])\n/.test(text) ? EditorState.lineSeparator.of('\r\n') : [],
        EditorView.contentAttributes.of({ 'aria-label': file }),
        EditorView.updateListener.of((update) => {
          if (update.transactions.some((each) => each.docChanged && !each.isUserEvent('outside')))
            report.current(update.state.sliceDoc());
        }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [file, readOnly]);

  useLayoutEffect(() => {
    const editor = view.current;
    if (editor && editor.state.sliceDoc() !== text)
      editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: text }, userEvent: 'outside' });
  }, [text]);

  return <div class="code" ref={host} />;
}
