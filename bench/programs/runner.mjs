// The test runner of the benchmark's projects. Each test says what one source file has to hold.
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

appendFileSync(`${process.env.HOME}/test-runs.log`, `${process.pid}\n`);
await sleep(Number(process.argv[2]) * 1000);

const cases = readdirSync("tests").map((file) => {
  const { name, source, text } = JSON.parse(readFileSync(`tests/${file}`, "utf8"));
  const passes = existsSync(source) && readFileSync(source, "utf8") === text;
  if (!passes) process.exitCode = 1;
  const failure = passes ? "" : `<failure message="${source} is wrong"/>`;
  return `<testcase classname="tests/${file}" name="${name}">${failure}</testcase>`;
});
mkdirSync("reports", { recursive: true });
writeFileSync("reports/junit.xml", `<testsuite name="">\n${cases.join("\n")}\n</testsuite>\n`);
