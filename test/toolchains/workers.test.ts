// Needs `npm run build`, openssl, and Temporal's command line on PATH or in TEMPORAL_CLI.
import { execFileSync } from "node:child_process";
import { EventEmitter } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { connect, createSecureServer } from "node:http2";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { processTable } from "../../src/platform/process/table/processes.ts";
import { addRemote, refsOn } from "../execution/temporal/kit.ts";
import { cable, listen, startTemporal } from "../execution/temporal/temporal.ts";
import { DELIVERABLE, specOf, until, World } from "../support/world.ts";

async function fleet(workers = {}) {
  const w = await new World().relay();
  const remote = addRemote(w);
  const server = await startTemporal(w.folder);
  w.configure({ workers: { temporal: server.address, namespace: "shop", ...workers } });

  // A turn that a failed process will never take must not be waited for.
  const failure = new EventEmitter();
  function start(args, env) {
    const started = w.start(args, { env });
    started.ended.then(({ code, output }) => {
      if (![0, 130, null].includes(code)) failure.emit("exit", new Error(`${args[0]} exited ${code}:\n${output}`));
    });
    return started;
  }

  /** The role's next turn, which does not end until it is released. */
  function nextTurn(who, begin = () => {}) {
    return new Promise((started, failed) => {
      failure.once("exit", failed);
      w.script.on(who, (turn) => {
        begin(turn);
        const worker = /\/worker-(\w)\//.exec(turn.cwd)[1];
        const ended = () => until(() => processTable.find(turn.pid)?.zombie !== false);
        return new Promise((release) => started({ ...turn, worker, release, ended }));
      });
    });
  }

  function worker(name, { address = server.address, repo = remote, env = {} } = {}) {
    const args = ["worker", "--temporal", address, "--namespace", "shop", "--repo", repo, "--jobs", "1"];
    return start(args, { ...env, LANDFALL_HOME: join(w.folder, name) });
  }
  const run = (env = {}) => start(["run", w.plan, "--yes"], env);
  return { w, remote, server, worker, run, nextTurn };
}

async function says({ printed, child }, words) {
  await until(() => printed.output.includes(words) || (child.exitCode ?? child.signalCode) !== null);
  expect(printed.output).toContain(words);
}

async function expectLanded(w, run) {
  const { code, output } = await run.ended;
  expect(code, output).toBe(0);
  expect(w.show(".landfall/shop-1/tasks/T1.md")).not.toContain("turn failed");
  expect(refsOn(w)).toEqual(["refs/heads/main"]);
}

test("a job outlives a worker that is cut off, one that is paused and one that is killed", async () => {
  const { w, remote, server, worker, run, nextTurn } = await fleet({ heartbeatSeconds: 6 });
  const line = await cable(server.address);
  const turns = [1, 2, 3].map((n) => nextTurn("implementer", ({ write }) => write({ [`late-${n}.txt`]: "" })));
  const alone = run();
  await says(alone, "No worker is polling queue landfall-");
  alone.child.kill("SIGINT");
  expect((await alone.ended).code).toBe(130);
  expect(refsOn(w)).toEqual(["refs/heads/main"]);

  const controller = run();
  const workers = { a: worker("worker-a", { address: line.address }) };
  const cutOff = await turns[0];
  workers.b = worker("worker-b", { repo: `file://${remote}/` });
  line.cut();
  await cutOff.ended();
  await says(workers.a, "lost its lease on a job");
  workers.a.child.kill("SIGKILL");

  const paused = await turns[1];
  expect(paused.worker).toBe("b");
  workers.b.child.kill("SIGSTOP");
  await workers.a.ended;
  workers.a = worker("worker-a");
  await paused.ended();

  const killed = await turns[2];
  expect(killed.worker).toBe("a");
  workers.b.child.kill("SIGCONT");
  workers.a.child.kill("SIGKILL");
  await killed.ended();

  await expectLanded(w, controller);
  expect(w.script.taken("implementer")).toHaveLength(4);
  expect(w.git("ls-tree", "--name-only", "landfall/shop-1")).not.toContain("late-");
  expect(controller.printed.output).toContain("A worker has gone silent.");
});

test("a turn outlives its controller and the server, and an interruption keeps its files", async () => {
  const { w, server, worker, run, nextTurn } = await fleet();
  const workers = { a: worker("worker-a"), b: worker("worker-b") };
  const [first, second, third] = ["one", "two", "three"].map((name) =>
    nextTurn("implementer", ({ write }) => write({ [`${name}.txt`]: "half written" })),
  );
  const review = nextTurn("reviewer T1");

  let controller = run();
  const stopped = await first;
  expect((await w.cli("stop")).code).toBe(0);
  expect((await controller.ended).code).toBe(130);
  await stopped.ended();
  expect(w.show("one.txt", "landfall/shop-1--T1")).toBe("half written");
  expect(refsOn(w)).toEqual(["refs/heads/main"]);

  controller = run();
  const retired = workers[(await second).worker];
  retired.child.kill("SIGTERM");
  expect((await retired.ended).code).toBe(0);

  const surviving = await third;
  controller.child.kill("SIGKILL");
  await controller.ended;
  controller = run();
  await says(controller, "implementing");
  await server.kill();
  surviving.build();
  surviving.release();
  await says(controller, "cannot be reached");
  await server.start();

  const reviewing = await review;
  controller.child.kill("SIGKILL");
  reviewing.release();
  await until(() => refsOn(w).some((ref) => /reviewer-.*\/attempt-/.test(ref)));

  await expectLanded(w, run());
  expect(w.script.taken("implementer")).toHaveLength(3);
  expect(w.script.taken("reviewer T1")).toHaveLength(1);
  expect([w.show("one.txt"), w.show("two.txt")]).toEqual(["half written", "half written"]);
});

/** TLS in front of the server. It wants a client certificate and an API key. */
async function gateway(folder, target, apiKey) {
  const path = (name) => join(folder, `${name}.pem`);
  const certify = (name, ...more) => {
    const files = ["-keyout", path(`${name}-key`), "-out", path(name), "-subj", `/CN=${name}`];
    execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", ...files, ...more], { stdio: "pipe" });
  };
  certify("ca");
  const extensions = ["-addext", "subjectAltName=DNS:temporal.test", "-addext", "basicConstraints=CA:FALSE"];
  certify("leaf", "-CA", path("ca"), "-CAkey", path("ca-key"), ...extensions);

  const [ca, cert, key] = ["ca", "leaf", "leaf-key"].map((name) => readFileSync(path(name)));
  const upstream = connect(`http://${target}`).on("error", () => {});
  onTestFinished(() => upstream.destroy());
  const server = createSecureServer({ ca, cert, key, requestCert: true }).on("stream", (near, headers) => {
    near.on("error", () => {});
    if (headers.authorization !== `Bearer ${apiKey}`) {
      return near.respond({ "content-type": "application/grpc", "grpc-status": 16 }, { endStream: true });
    }
    const far = upstream.request({ ...headers, ":scheme": "http" }).on("error", () => {});
    let trailers = {};
    far.on("trailers", (received) => {
      trailers = received;
    });
    far.on("response", (answer) => {
      if (near.destroyed) return;
      const isOver = "grpc-status" in answer;
      near.respond(answer, { endStream: isOver, waitForTrailers: !isOver });
      far.pipe(near.on("wantTrailers", () => near.sendTrailers(trailers)));
    });
    near.on("close", () => far.close(8)).pipe(far);
  });
  const env = {
    TEMPORAL_API_KEY: apiKey,
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: path("ca"),
    TEMPORAL_TLS_CLIENT_CERT_PATH: path("leaf"),
    TEMPORAL_TLS_CLIENT_KEY_PATH: path("leaf-key"),
    TEMPORAL_TLS_SERVER_NAME: "temporal.test",
  };
  return { address: await listen(server), env };
}

test("TLS and an API key are used, and neither children nor histories learn of them", async () => {
  const { w, server, worker, run } = await fleet();
  const { address, env } = await gateway(w.folder, server.address, "the-api-key");
  const fails = async (started, words) => expect(await started.ended).toMatchObject({ code: 1, output: words });
  const first = worker("worker-a", { address, env });

  w.configure({ workers: { temporal: address, namespace: "other" } });
  await fails(run(env), expect.stringContaining('has no namespace "other"'));
  w.configure({ workers: { temporal: address, namespace: "shop" } });
  await fails(run({ ...env, TEMPORAL_API_KEY: "wrong" }), expect.stringContaining("refused access"));
  await says(first, "is polling");
  await fails(worker("worker-a"), expect.stringContaining(`Another worker (pid ${first.child.pid})`));

  await expectLanded(w, run(env));
  expect(JSON.stringify(w.script.turns.map((turn) => turn.env))).not.toMatch(/the-api-key|leaf-key/);
  const histories = (await server.histories()).join("\n");
  expect(histories).toContain("heartbeatSeconds");
  expect(histories).not.toMatch(/the-api-key|SHOP-1|Part T1|runner\.sh/);
});

test("a worker that cannot run the committed config's agent says so at its start", async () => {
  const w = new World({ config: { agent: { command: ["no-such-agent"] }, workers: { temporal: "127.0.0.1:1" } } });
  w.git("add", "--force", "landfall.yaml");
  w.commit("Share the config");
  const { code, output } = await w.cli("worker", "--temporal", "127.0.0.1:1", "--repo", addRemote(w));
  expect(code).toBe(1);
  expect(output).toContain("no-such-agent was not found");
});

test("a change to a finished branch is made on a worker that sees no records, and is delivered", async () => {
  const { w, worker, run } = await fleet();
  const serving = worker("worker-a");
  await expectLanded(w, run());
  w.script.on("implementer", ({ cwd, write }) => {
    write({ "src/moved.txt": `Records: ${existsSync(join(cwd, ".landfall/shop-1"))}\n` });
  });

  const { code, output } = await w.start(["change", w.plan, "Move this function", "--yes"]).ended;
  expect(code, output).toBe(0);
  expect(w.git("show", `${DELIVERABLE}:src/moved.txt`)).toBe("Records: false");
  expect(w.script.turns.at(-1).cwd).toContain("/worker-a/");
  serving.child.kill("SIGINT");
  await serving.ended;
});

test("a worker's turn is stopped by advice and by a skip, and keeps its files each time", async () => {
  const { w, worker, run, nextTurn } = await fleet();
  worker("worker-a");
  const files = ["one.txt", "two.txt", "three.txt"];
  const [first, second, third] = files.map((file) =>
    nextTurn("implementer", ({ write }) => write({ [file]: "half written" })),
  );
  let controller = run();
  await first;
  await w.cli("tell", "T1", "Use the queue that exists");
  expect((await second).prompt).toContain("Use the queue that exists");

  controller.child.kill("SIGKILL");
  await controller.ended;
  await w.cli("tell", "T1", "Keep it small");
  controller = run();
  expect((await third).prompt).toContain("Keep it small");
  await w.cli("resolve", "T1", "--skip");
  await expectLanded(w, controller);
  for (const file of files) {
    expect([w.show(file), w.show(file, "landfall/shop-1--T1")]).toEqual([undefined, "half written"]);
  }
  expect((await w.status()).spend.turns).toBe(3);
});

test("two workers on one machine share test.slots", async () => {
  const { w, remote, worker, run } = await fleet();
  const [busy, go] = [join(w.folder, "busy"), join(w.folder, "go")];
  w.commit("Add a task", { [w.plan]: specOf({ T1: [], T2: [] }) });
  // A task's first suite lasts until the test lets it go on.
  const alone = `mkdir ${busy} || touch ${busy}-twice; while [ -d src -a ! -e ${go} ]; do sleep 0.1; done; rm -r ${busy}`;
  w.configure({ sandbox: false, test: { slots: 1, command: `${alone}; sh runner.sh` } });
  w.script.always("implementer", async (turn) => {
    await until(() => w.script.taken("implementer").length === 2);
    turn.build();
  });
  const workers = [worker("worker-a"), worker("worker-b", { repo: `file://${remote}/` })];
  const controller = run();

  const isWaiting = ({ printed }) => printed.output.includes("Waiting for a test slot");
  await until(() => workers.some(isWaiting) || existsSync(`${busy}-twice`));
  w.write({ "../go": "" });
  await expectLanded(w, controller);
  expect(existsSync(`${busy}-twice`)).toBe(false);
});
