import { useEffect, useRef, useState } from 'react';

/**
 * The latest answer to a question that keeps changing, such as a curve under a drag. One request is out at a time, and
 * the last answer stays until the next arrives. `ask` must be the same function on every render.
 */
export function useLatest<Question, Answer>(question: Question, ask: (question: Question) => Promise<Answer>) {
  const [answer, setAnswer] = useState<Answer | null>(null);
  const queue = useRef(Promise.resolve());
  const key = JSON.stringify(question);
  useEffect(() => {
    let wanted = true;
    queue.current = queue.current
      .then(async () => (wanted ? setAnswer(await ask(JSON.parse(key) as Question)) : undefined))
      .catch(() => setAnswer(null));
    return () => {
      wanted = false;
    };
  }, [key, ask]);
  return answer;
}
