// The pictures that wait for one rater, kept in step with the server.

export class ReviewQueue {
  waiting = [];
  left = null;
  done = 0;
  skipped = 0;
  #steps = [];
  #passed = new Set();
  #requests = Promise.resolve();
  #unsent = 0;
  #isExhausted = false;

  constructor(asked, rater, isVote, ahead, onChange, onFault) {
    Object.assign(this, { asked, rater, isVote, ahead, onChange, onFault });
    this.#refill();
  }

  get canUndo() {
    return this.#steps.length > 0;
  }

  get isSending() {
    return this.#unsent > 0;
  }

  get isFinished() {
    return this.#isExhausted && !this.waiting.length && !this.isSending;
  }

  label(pictures, types) {
    const step = this.#take(pictures, true);
    this.#write(
      async () => (step.batch = (await request("POST", "labels", { types, rater: this.rater, vote: this.isVote })).batch),
      () => this.#steps.includes(step) && this.#putBack(step),
    );
    this.#refill();
  }

  skip(pictures) {
    if (!pictures.length) return;
    this.#take(pictures, false);
    this.#refill();
    this.onChange();
  }

  undo() {
    const step = this.#steps.at(-1);
    this.#putBack(step);
    this.#write(
      () => step.batch && request("DELETE", `labels/${step.batch}`),
      () => Object.assign(this.#take(step.pictures, true), { batch: step.batch }),
    );
    return step.pictures;
  }

  abandon() {
    this.onChange = () => {};
  }

  #take(pictures, isLabelled) {
    const step = { pictures, isLabelled };
    this.#steps.push(step);
    this.waiting = this.waiting.filter((each) => !pictures.includes(each));
    pictures.forEach((each) => this.#passed.add(each.id));
    this.#count(step, 1);
    return step;
  }

  #putBack(step) {
    this.#steps.splice(this.#steps.indexOf(step), 1);
    this.waiting.unshift(...step.pictures);
    step.pictures.forEach((each) => this.#passed.delete(each.id));
    this.#count(step, -1);
  }

  #count({ pictures, isLabelled }, sign) {
    this[isLabelled ? "done" : "skipped"] += sign * pictures.length;
    if (isLabelled) this.left -= sign * pictures.length;
  }

  #write(work, revert) {
    this.#unsent += 1;
    this.#requests = this.#requests
      .then(work)
      .catch((error) => {
        revert();
        this.onFault(`Not saved. ${error.message}`);
      })
      .finally(() => {
        this.#unsent -= 1;
        this.onChange();
      });
  }

  #refill() {
    this.#requests = this.#requests
      .then(async () => {
        if (this.waiting.length > this.ahead / 2 || this.#isExhausted) return;
        const limit = Math.min(2 * this.ahead + this.skipped, 1000);
        const found = await request("GET", `queue?${new URLSearchParams({ ...this.asked, rater: this.rater, limit })}`);
        const known = new Set(this.waiting.map((each) => each.id));
        const fresh = found.pictures.filter((each) => !known.has(each.id) && !this.#passed.has(each.id));
        this.waiting.push(...fresh);
        this.#isExhausted = found.pictures.length < limit || (!fresh.length && !this.isSending);
        if (!this.isSending) this.left = found.left;
        this.onChange();
      })
      .catch((error) => this.onFault(error.message));
  }
}

async function request(method, path, body) {
  const options = { method, headers: { "Content-Type": "application/json" }, body: body && JSON.stringify(body) };
  const response = await fetch(`/api/review/${path}`, options).catch(() => {
    throw new Error("The server cannot be reached. See that it is running, and try again.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error.message);
  return answer;
}
