"""A contract for import-linter, whose own kinds cannot tell one part of PySide6 from another."""

from importlinter import Contract, ContractCheck, fields, output

QT_PACKAGES = ("PySide6", "pyqtgraph", "qtawesome")


class OnlyQtCore(Contract):
    """Nothing in `package`, and nothing that it imports, may take more from Qt than QtCore."""

    package = fields.StringField()

    def check(self, graph, verbose):
        modules = graph.find_descendants(self.package) | {self.package}
        modules |= graph.find_upstream_modules(self.package, as_package=True)
        breaches = [
            f"{module}:{found['line_number']}: {found['line_contents']}"
            for module in sorted(modules)
            for qt in QT_PACKAGES
            for found in graph.get_import_details(importer=module, imported=qt)
            if not found["line_contents"].startswith("from PySide6.QtCore import")
        ]
        return ContractCheck(kept=not breaches, metadata={"breaches": breaches})

    def render_broken_contract(self, check):
        for breach in check.metadata["breaches"]:
            output.print_error(breach)
