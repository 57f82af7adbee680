// A `command` agent that hands its request to the test that started the CLI, and prints that test's answer.
import { connect } from "node:net";
import { json, text } from "node:stream/consumers";

const request = await json(process.stdin);
const socket = connect(Number(process.argv[2]), "127.0.0.1");
socket.write(`${JSON.stringify({ ...request, cwd: process.cwd(), env: process.env, pid: process.pid })}\n`);
const ending = JSON.parse(await text(socket));
if (ending.kind === "answered") console.log(JSON.stringify({ ...ending.reply, usage: ending.usage }));
else if (ending.kind === "limited")
  console.log(JSON.stringify({ status: "limited", resetsAt: ending.resetsAt / 1000 }));
else process.exitCode = 1;
