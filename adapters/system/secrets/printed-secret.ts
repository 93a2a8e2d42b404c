import { exec } from 'node:child_process';

const MOST_SECONDS = 30;

/** What a shell command of the user's prints. `fault` is given the words for what went wrong. */
export function printedSecret(
  command: string,
  fault: (what: string) => Error,
  where: { env?: NodeJS.ProcessEnv; cwd?: string } = {},
): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = exec(command, { ...where, timeout: MOST_SECONDS * 1000, killSignal: 'SIGKILL' }, (error, stdout) => {
      const value = stdout.trim();
      if (!error && value) return resolve(value);
      // Neither the command nor its output is quoted: either may hold the secret.
      const failure = error?.killed ? `did not finish in ${MOST_SECONDS} s` : `exited with ${error?.code}`;
      reject(fault(`${error ? failure : 'printed nothing'}. Run it in a terminal to see why`));
    });
    child.stdin?.end();
  });
}
