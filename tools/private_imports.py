"""An import-linter contract: only its own package may import a private module."""

from importlinter import Contract, ContractCheck, output


class PrivateImports(Contract):
    def check(self, graph, verbose):
        breaches = [
            f"{importer} -> {module}"
            for module in sorted(graph.modules)
            for package, is_private, _ in [module.partition("._")]
            for importer in sorted(graph.find_modules_that_directly_import(module))
            if is_private and not f"{importer}.".startswith(f"{package}.")
        ]
        return ContractCheck(kept=not breaches, metadata={"breaches": breaches})

    def render_broken_contract(self, check):
        for breach in check.metadata["breaches"]:
            output.print_error(breach)
