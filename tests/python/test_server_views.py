"""What the language server shows besides diagnostics in files: verdicts, and notebooks' cells."""

import pytest
import test_server
from lsprotocol import types
from test_server import Editor

pytestmark = pytest.mark.asyncio
editor = test_server.editor

SCALE = "!ls\n@torch.jit.script\ndef scale(x, mask=None):\n    return x if mask is None else x"


async def lenses(editor: Editor, uri: str) -> list[tuple[int, str]]:
    params = types.CodeLensParams(types.TextDocumentIdentifier(uri))
    found = await editor.client.text_document_code_lens_async(params)
    return [(each.range.start.line, each.command.title) for each in found]


class Notebook:
    def __init__(self, editor: Editor, *cells: str) -> None:
        self.client = editor.client
        self.uri = editor.document("a.ipynb").uri
        items = [self.item("title", "# Title (", "markdown")]
        items += [self.item(str(number), text) for number, text in enumerate(cells)]
        document = types.NotebookDocument(
            self.uri, "jupyter-notebook", 0, [self.cell(item) for item in items]
        )
        self.client.notebook_document_did_open(types.DidOpenNotebookDocumentParams(document, items))

    @staticmethod
    def item(name: str, text: str, language: str = "python") -> types.TextDocumentItem:
        return types.TextDocumentItem(f"cell:{name}", language, 0, text)

    @staticmethod
    def cell(item: types.TextDocumentItem) -> types.NotebookCell:
        kinds = types.NotebookCellKind
        return types.NotebookCell(
            kinds.Code if item.language_id == "python" else kinds.Markup, item.uri
        )

    def change(self, **cells) -> None:
        self.client.notebook_document_did_change(
            types.DidChangeNotebookDocumentParams(
                types.VersionedNotebookDocumentIdentifier(1, self.uri),
                types.NotebookDocumentChangeEvent(cells=types.NotebookDocumentCellChanges(**cells)),
            )
        )

    def edit(self, uri: str, edit: types.TextEdit) -> None:
        document = types.VersionedTextDocumentIdentifier(1, uri)
        change = types.TextDocumentContentChangePartial(edit.range, edit.new_text)
        self.change(text_content=[types.NotebookDocumentCellContentChanges(document, [change])])

    def splice(self, start: int, count: int, item: types.TextDocumentItem, is_new: bool) -> None:
        array = types.NotebookCellArrayChange(start, count, [self.cell(item)])
        opened = [item] if is_new else []
        self.change(structure=types.NotebookDocumentCellChangeStructure(array, opened))


async def test_each_entry_has_its_verdict_above_it(editor):
    editor.project.write(
        "more.py",
        "import torch, nowhere\n"
        "torch.jit.script(nowhere.Net())\n"
        "for layer in (torch.nn.ReLU(), torch.nn.Tanh()):\n"
        "    torch.jit.script(layer)\n",
    )
    for name in ("export.py", "more.py"):
        editor.open(name)
    export = editor.document("export.py").uri
    assert await lenses(editor, export) == [(4, "Reader fails: 1 error")]
    unknown, both = await lenses(editor, editor.document("more.py").uri)
    assert "undetermined: " in unknown[1] and "nowhere" in unknown[1]
    assert both == (3, "ReLU and 1 more compile")

    editor.type("detector.py", editor.open("detector.py").replace("None", "x"))
    assert await lenses(editor, export) == [(4, "Reader compiles")]


async def test_a_cell_has_diagnostics_types_and_a_fix_that_reaches_other_cells(editor):
    notebook = Notebook(editor, "%pwd\nimport torch", SCALE)
    await editor.publication()
    (diagnostic,) = editor.client.diagnostics["cell:1"]
    assert (diagnostic.code, diagnostic.range.start.line) == ("untyped-none-default", 2)

    cell = types.TextDocumentIdentifier("cell:1")
    (action,) = await editor.client.text_document_code_action_async(
        types.CodeActionParams(cell, diagnostic.range, types.CodeActionContext([diagnostic]))
    )
    assert sorted(action.edit.changes) == ["cell:0", "cell:1"]
    for uri, (edit,) in action.edit.changes.items():
        notebook.edit(uri, edit)
    assert [title for _, title in await lenses(editor, "cell:1")] == ["scale compiles"]
    params = types.HoverParams(cell, types.Position(3, 17))
    hover = await editor.client.text_document_hover_async(params)
    assert hover.contents.value == "mask: Optional[Tensor]"
    assert list(editor.client.diagnostics["cell:1"]) == []


async def test_cells_come_and_go(editor):
    notebook = Notebook(editor, "import torch")
    scale = notebook.item("new", SCALE)
    notebook.splice(2, 0, scale, is_new=True)
    assert len(await lenses(editor, scale.uri)) == 1
    # The title goes, and the cell after it is put back with no text.
    notebook.splice(0, 2, notebook.item("0", ""), is_new=False)
    assert [title for _, title in await lenses(editor, scale.uri)] == ["scale compiles: 1 warning"]
    notebook.splice(1, 1, notebook.item("other", "x = 1"), is_new=True)
    assert await lenses(editor, scale.uri) == []
