import { messageOf, request, session } from './core/api';
import { language, t, toggleLanguage } from './core/language';
import { Signal, useSignal } from './core/signal';
import type { Session } from './core/types';
import { Field, Problem } from './parts/basics';

export const signInProblem = new Signal('');

export function LanguageButton() {
  return (
    <button type="button" class="flat" onClick={toggleLanguage}>
      {useSignal(language) === 'en' ? '中文' : 'English'}
    </button>
  );
}

async function signIn(form: HTMLFormElement): Promise<void> {
  try {
    session.set(await request<Session>('POST', 'session', Object.fromEntries(new FormData(form))));
    signInProblem.set('');
  } catch (error) {
    signInProblem.set(messageOf(error));
  }
}

export function SignIn() {
  const problem = useSignal(signInProblem);
  return (
    <form
      class="sign-in card"
      onSubmit={(event) => {
        event.preventDefault();
        void signIn(event.currentTarget);
      }}
    >
      <h1>
        <img src="icon.svg" alt="" />
        etlauto
        <span class="grow" />
        <LanguageButton />
      </h1>
      <Field label={t('User name')}>
        <input name="name" required autofocus autocomplete="username" />
      </Field>
      <Field label={t('Password')}>
        <input name="password" type="password" required autocomplete="current-password" />
      </Field>
      {problem && <Problem>{problem}</Problem>}
      <button type="submit" class="primary">
        {t('Sign in')}
      </button>
      <p class="quiet">
        {t('No account? On the server, this prints a link that signs you in:')} <code>etlctl console</code>
      </p>
    </form>
  );
}
