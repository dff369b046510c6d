import { render } from 'preact';
import { messageOf, request, session, watchChanges } from './core/api';
import { language } from './core/language';
import { replace, route } from './core/route';
import { useSignal } from './core/signal';
import type { Session } from './core/types';
import { Shell } from './shell';
import { SignIn, signInProblem } from './sign_in';
import './style/index.css';

function App() {
  const user = useSignal(session);
  const tongue = useSignal(language);
  document.documentElement.lang = tongue === 'zh' ? 'zh-CN' : 'en';
  return user ? <Shell key={tongue} user={user} /> : <SignIn />;
}

// The code leaves the address at once, so that it is neither shared nor kept in the history.
async function redeemCode(): Promise<void> {
  const code = /^#code=(.+)/.exec(location.hash)?.[1];
  if (!code) return;
  replace('#/overview');
  try {
    session.set(await request<Session>('POST', 'session', { code }));
  } catch (error) {
    signInProblem.set(messageOf(error));
  }
}

session.listen(() => {
  if (session.value) void watchChanges(session.value);
});
await redeemCode();
route.listen(() => void redeemCode());
session.set(session.value ?? (await request<Session>('GET', 'session').catch(() => null)));
render(<App />, document.body);
