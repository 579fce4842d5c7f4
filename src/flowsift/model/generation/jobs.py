"""What a model can be asked to write."""

from enum import StrEnum


class Job(StrEnum):
    TO_CSHARP = "Java to C#"
    TO_JAVA = "C# to Java"
    REFINE = "refinement"

    @property
    def reads(self) -> str:
        return "c_sharp" if self is Job.TO_JAVA else "java"

    @property
    def writes(self) -> str:
        return "c_sharp" if self is Job.TO_CSHARP else "java"
