"""HLO text as XLA dumps it, read far enough to rename, reorder and edit its instructions.

It shares no code with opdiff, whose answers it is used to judge.
"""

import re
from dataclasses import dataclass, replace
from graphlib import TopologicalSorter
from random import Random

REFERENCE = re.compile(r"%([\w.-]+)")
HEADING = re.compile(r"(ENTRY )?%(\S+) .*\{")
INSTRUCTION = re.compile(r"  (ROOT )?%(\S+) = (.+?) ([a-z][a-z0-9-]*)\((.*?)\)(, .*)?")
METADATA_OR_COMMENT = re.compile(r', metadata=\{(?:"(?:\\.|[^"\\])*"|[^"}])*\}|/\*index=\d+\*/')


@dataclass
class Instruction:
    computation: str
    shape: str
    opcode: str
    arguments: str  # between the parentheses: the operands, a literal or a parameter's number
    attributes: str = ""  # with the leading comma

    def text(self) -> str:
        return f"{self.shape} {self.opcode}({self.arguments}){self.attributes}"

    def operands(self) -> list[str]:
        return REFERENCE.findall(self.arguments)

    def references(self) -> list[str]:
        """The operands, the called computations and the control predecessors."""
        return REFERENCE.findall(self.arguments + self.attributes)

    def renamed(self, names: dict[str, str]) -> "Instruction":
        def rename(text: str) -> str:
            return REFERENCE.sub(lambda found: "%" + names.get(found[1], found[1]), text)

        computation = names.get(self.computation, self.computation)
        return replace(
            self, computation=computation, arguments=rename(self.arguments), attributes=rename(self.attributes)
        )


@dataclass
class Module:
    """Has neither metadata nor a schedule, which would give the answer away."""

    instructions: dict[str, Instruction]
    roots: dict[str, str]  # by computation
    entry: str

    @staticmethod
    def parse(text: str) -> "Module":
        module, computation = Module({}, {}, ""), ""
        for line in METADATA_OR_COMMENT.sub("", text).splitlines():
            if heading := HEADING.fullmatch(line):
                computation = heading[2]
                module.entry = computation if heading[1] else module.entry
            elif found := INSTRUCTION.fullmatch(line):
                is_root, name, shape, opcode, arguments, attributes = found.groups("")
                module.instructions[name] = Instruction(computation, shape, opcode, arguments, attributes)
                if is_root:
                    module.roots[computation] = name
            elif line.startswith("  "):
                raise ValueError(f"not an HLO instruction: {line}")
        return module

    def order(self) -> list[str]:
        """The names of instructions and computations, each after all that it refers to or holds."""
        sorter: TopologicalSorter[str] = TopologicalSorter()
        for name, instruction in self.instructions.items():
            sorter.add(name, *instruction.references())
            sorter.add(instruction.computation, name)
        return list(sorter.static_order())

    def text(self) -> str:
        bodies = dict.fromkeys(self.roots, "")
        order = self.order()
        for name in order:
            if instruction := self.instructions.get(name):
                root = "ROOT " if self.roots[instruction.computation] == name else ""
                bodies[instruction.computation] += f"  {root}%{name} = {instruction.text()}\n"
        return "HloModule m\n" + "".join(
            f"\n{'ENTRY ' if name == self.entry else ''}%{name} {{\n{bodies[name]}}}\n"
            for name in order
            if name in bodies
        )

    def scrambled(self, random: Random) -> tuple["Module", dict[str, str]]:
        """The module under random names and in a random order, and the true name for each new one."""
        true_names = [*self.instructions, *self.roots]
        random.shuffle(true_names)
        new = {name: f"n{number}" for number, name in enumerate(true_names)}
        module = Module(
            {new[name]: self.instructions[name].renamed(new) for name in true_names if name in self.instructions},
            {new[computation]: new[root] for computation, root in self.roots.items()},
            new[self.entry],
        )
        return module, {name: true_name for true_name, name in new.items()}

    def duplicate_classes(self) -> dict[str, tuple[str, int]]:
        """Equal for instructions that compute one expression, in one computation or in XLA's clones of it."""
        numbers: dict[object, int] = {}
        expressions: dict[str, int] = {}
        for name in self.order():
            if instruction := self.instructions.get(name):
                references = [expressions[reference] for reference in instruction.references()]
                key = (REFERENCE.sub("%", instruction.text()), *references)
                expressions[name] = numbers.setdefault(key, len(numbers))
            else:
                expressions[name] = expressions[self.roots[name]]
        return {
            name: (instruction.computation.split(".clone")[0], expressions[name])
            for name, instruction in self.instructions.items()
        }
