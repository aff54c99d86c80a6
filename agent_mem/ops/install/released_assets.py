"""The digests of the skill's pages and the slash commands that release 1.0 wrote, in every agent's format.

A teammate's clone has no ledger that knows these files, and would otherwise take them for the user's own.
"""

RELEASED_DIGESTS = (
    *("00d4aa26b02ff0a2afc22f9a", "163dc292d53248c57f9222bc", "211da4c044dc38359e40427d"),
    *("2d1dc94d2c6e87ce471cbbc4", "30df71fa4f95b77a97c8991e", "3e5ac41d07ae19463639ac39"),
    *("6485e1061d8b82b6d5e077fa", "8d5f625735eaba4ec2b2f3b2", "98e82ee428337410310e5970"),
    *("9f42a172f6164312d79bb81c", "a10da3b76036ff90a7815754", "a370f948d9fb87f244a4fc5f"),
    *("ab1d78728421b97facd011d6", "ccca6af4cdc4740e84484ed9", "d515c2664addb49dfb35b407"),
    *("d54fa1deb579ae75947d4967", "d96075d380e5c9c6aa0071f1", "fa31e64c3be98122bb566e7a"),
)
