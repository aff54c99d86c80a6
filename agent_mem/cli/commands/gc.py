"""The `amem gc` command."""

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.subcommand import subcommand
from agent_mem.ops.setup.gc import Packed, gc


@subcommand("gc", "amem gc")
def command(invocation: Invocation) -> None:
    """Pack the store's history now. It also packs itself, and loses nothing."""

    def view(packed: Packed) -> str:
        return f"PACKED: {packed.bytes_before / 1024:.0f} KB → {packed.bytes_after / 1024:.0f} KB"

    invocation.print_confirmation(invocation.run(gc), view)
