"""An output parser, messages and tools for LangChain."""

from atomic_schemas.integrations.extras import importing_extra

with importing_extra("langchain", "langchain_core"):
    from atomic_schemas.integrations.langchain.messages import to_conversation, to_messages
    from atomic_schemas.integrations.langchain.parser import SchemaOutputParser
    from atomic_schemas.integrations.langchain.tools import to_tools

__all__ = ["SchemaOutputParser", "to_conversation", "to_messages", "to_tools"]
