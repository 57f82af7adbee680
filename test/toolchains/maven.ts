import { readdirSync } from "node:fs";

/** Debian's packages fill this, so Maven needs no network. */
const REPOSITORY = "/usr/share/maven-repo";

export const MAVEN_TEST = `mvn --offline -Dmaven.repo.local=${REPOSITORY} test`;

function formatPlugin(name) {
  const versions = readdirSync(`${REPOSITORY}/org/apache/maven/plugins/maven-${name}-plugin`);
  const [newest] = versions.sort((a, b) => b.localeCompare(a, "en", { numeric: true }));
  return `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${newest}</version></plugin>`;
}

/** A project with JUnit 4, and the versions of the plugins that are installed. */
export function formatPom() {
  return `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>shop</artifactId><version>1</version>
    <properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
    <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
    <build><plugins>${["resources", "compiler", "surefire"].map(formatPlugin).join("")}</plugins></build></project>`;
}
