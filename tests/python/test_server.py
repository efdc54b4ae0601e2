"""The language server, through a real client library."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from typing import Any

import pytest
import pytest_asyncio
from conftest import Project
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

pytestmark = pytest.mark.asyncio


class Editor:
    def __init__(self, client: LanguageClient, project: Project) -> None:
        self.client = client
        self.project = project
        self.version = 0

    def document(self, name: str) -> types.TextDocumentIdentifier:
        return types.TextDocumentIdentifier((self.project.root / name).as_uri())

    def open(self, name: str) -> str:
        text = (self.project.root / name).read_text(encoding="utf-8")
        item = types.TextDocumentItem(self.document(name).uri, "python", self.version, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return text

    def type(self, name: str, text: str) -> None:
        self.version += 1
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(self.version, self.document(name).uri),
                [types.TextDocumentContentChangeWholeDocument(text)],
            )
        )

    async def publication(self) -> None:
        published = self.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        await asyncio.wait_for(published, 30)

    async def shows(self, name: str, count: int) -> Sequence[types.Diagnostic]:
        """Waits until the file has this many diagnostics."""
        uri = self.document(name).uri
        while uri not in self.client.diagnostics or len(self.client.diagnostics[uri]) != count:
            await self.publication()
        return self.client.diagnostics[uri]

    async def hover(self, name: str, line: int, character: int) -> Any:
        params = types.HoverParams(self.document(name), types.Position(line, character))
        return await self.client.text_document_hover_async(params)


@pytest_asyncio.fixture
async def editor(project: Project) -> AsyncIterator[Editor]:
    project.add_model()
    client = await ClientServerConfig([project.binary, "--server"], server_env={}).start()
    capabilities = client_capabilities("neovim")
    await client.initialize_session(
        types.InitializeParams(capabilities, root_uri=project.root.as_uri())
    )
    yield Editor(client, project)
    await client.shutdown_session()
    await client.stop()


async def test_an_unsaved_edit_changes_the_diagnostics_of_a_dependent_file(editor: Editor) -> None:
    text = editor.open("detector.py")
    (diagnostic,) = await editor.shows("reader.py", 1)
    assert diagnostic.code == "optional-value"
    related = [each.location.uri for each in diagnostic.related_information]
    assert editor.document("detector.py").uri in related

    editor.type("detector.py", text.replace("None", "x"))
    await editor.shows("reader.py", 0)
    editor.type("detector.py", text)
    await editor.shows("reader.py", 1)
    editor.client.text_document_did_close(
        types.DidCloseTextDocumentParams(editor.document("detector.py"))
    )
    await editor.shows("reader.py", 0)


async def test_positions_and_hover_count_utf16(editor: Editor) -> None:
    editor.project.edit("reader.py", "return boxes", 'return "é😀", boxes')
    editor.open("reader.py")
    (diagnostic,) = await editor.shows("reader.py", 1)
    assert diagnostic.range.start == types.Position(12, 22)
    hover = await editor.hover("reader.py", 12, 22)
    assert hover.contents.value == "boxes: Optional[Tensor]"
    assert await editor.hover("reader.py", 1, 0) is None


async def test_a_quick_fix_clears_its_diagnostic(editor: Editor) -> None:
    editor.project.add_fixable()
    lines = editor.open("scale.py").split("\n")
    (diagnostic,) = await editor.shows("scale.py", 1)
    document = editor.document("scale.py")
    (action,) = await editor.client.text_document_code_action_async(
        types.CodeActionParams(document, diagnostic.range, types.CodeActionContext([diagnostic]))
    )
    for edit in sorted(
        action.edit.changes[document.uri], key=lambda e: e.range.start, reverse=True
    ):
        start, end = edit.range.start, edit.range.end
        line = lines[start.line]
        lines[start.line] = line[: start.character] + edit.new_text + line[end.character :]
    assert "def scale(x, gain: int = 2):" in lines
    editor.type("scale.py", "\n".join(lines))
    await editor.shows("scale.py", 0)


async def test_half_typed_code_gives_at_most_one_diagnostic(editor: Editor) -> None:
    text = editor.open("reader.py")
    await editor.shows("reader.py", 1)
    for length in range(0, len(text), 7):
        editor.type("reader.py", text[:length])
        await editor.publication()
        # Each file has a notification of its own, and this answer comes after the last of them.
        await editor.hover("reader.py", 11, 9)
        assert sum(map(len, editor.client.diagnostics.values())) <= 1
    assert editor.client.messages == []
