// Single-key shortcuts, which rest while the user types or a dialog is open. Returns how to remove them.
export function onKey(shortcuts: Record<string, (() => void) | undefined>): () => void {
  const listener = (event: KeyboardEvent) => {
    const [target] = event.composedPath();
    const typing = target instanceof Element && target.closest('input, select, textarea, [contenteditable]');
    const shortcut = shortcuts[event.key];
    if (!shortcut || typing || event.ctrlKey || event.metaKey || event.altKey || document.querySelector('dialog[open]'))
      return;
    event.preventDefault();
    shortcut();
  };
  addEventListener('keydown', listener);
  return () => removeEventListener('keydown', listener);
}
