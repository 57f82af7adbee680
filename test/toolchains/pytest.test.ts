import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { MIXED_STATES, tryProject } from "./project.ts";

/** A version manager's python3 may come before the one that the system's pytest is installed for. */
function pythonWithPytest() {
  const probe = (python) =>
    spawnSync(python, ["-c", "import pytest, sys; print(sys.executable)"], { encoding: "utf8" });
  const found = ["python3", "/usr/bin/python3"].map(probe).find(({ status }) => status === 0);
  if (!found) throw new Error("No python3 has pytest. On Debian, install python3-pytest and python3-venv.");
  return found.stdout.trim();
}

const TESTS = `
import pytest
from cart import total

class TestShop1:
    def test_ac_1_adds(self):
        assert total([1, 2]) == 3

@pytest.mark.parametrize("price", [0, 1])
def test_shop_1_ac_2_is_free(price):
    assert total([price]) == 0

@pytest.mark.skip
def test_shop_1_ac_3_exports():
    pass
`;

test("pytest goes on past a file that does not import", async () => {
  const files = {
    "requirements-dev.txt": "pytest\n",
    "src/cart.py": "total = sum\n",
    "tests/test_cart.py": TESTS,
    "tests/test_broken.py": "import missing\n\ndef test_shop_1_ac_4_prints():\n    pass\n",
  };
  expect(await tryProject(files, { python3: pythonWithPytest() })).toEqual({
    passed: false,
    states: MIXED_STATES,
    failures: ["tests.test_broken", "tests.test_cart > test_shop_1_ac_2_is_free[1]"],
  });
});
