import type { ComponentChildren } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { messageOf, noteChange } from '../core/api';
import { t } from '../core/language';
import { Signal, useSignal } from '../core/signal';
import { Field, Problem } from './basics';

const shown = new Signal<ComponentChildren>(null);
const toast = new Signal('');

export function showDialog(dialog: ComponentChildren): void {
  shown.set(dialog);
}
export function closeDialog(): void {
  shown.set(null);
}

export function Overlays() {
  const text = useSignal(toast);
  useEffect(() => {
    const timer = setTimeout(() => toast.set(''), 4000);
    return () => clearTimeout(timer);
  }, [text]);
  return (
    <>
      {useSignal(shown)}
      <div class="toast" role="status">
        {text}
      </div>
    </>
  );
}

export function Dialog({ title, children }: { title: string; children: ComponentChildren }) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    // Closing gives the focus back to where it was.
    return () => dialog?.close();
  }, []);
  return (
    <dialog ref={element} aria-label={title} onCancel={closeDialog}>
      <h2>{title}</h2>
      {children}
    </dialog>
  );
}

interface ConfirmProps {
  title: string;
  button: string;
  ready: boolean;
  danger?: boolean;
  // Returns what to tell the user.
  perform: (reason: string) => Promise<string>;
  children: ComponentChildren;
}

// Every change goes through this: it shows what will happen, and asks why for the audit trail.
export function Confirm({ title, button, ready, danger, perform, children }: ConfirmProps) {
  const [reason, setReason] = useState('');
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState('');
  const submit = async () => {
    setBusy(true);
    try {
      toast.set(await perform(reason.trim()));
      closeDialog();
    } catch (error) {
      setProblem(messageOf(error));
      setBusy(false);
    }
    noteChange();
  };
  return (
    <Dialog title={title}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void submit();
        }}
      >
        {children}
        <Field label={t('Reason, for the audit trail')}>
          <input
            name="reason"
            required
            pattern=".*\S.*"
            maxLength={500}
            autofocus
            autocomplete="off"
            value={reason}
            onInput={(event) => setReason(event.currentTarget.value)}
          />
        </Field>
        {problem && <Problem>{problem}</Problem>}
        <footer>
          <button type="button" onClick={closeDialog}>
            {t('Cancel')}
          </button>
          <button type="submit" class={danger ? 'danger' : 'primary'} disabled={!ready || busy}>
            {button}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
