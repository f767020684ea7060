from .grouping import Grouping, group_names
from .grouping_file import read_grouping, write_grouping
from .provenance import ModelCard
from .tables import Analysis

__all__ = ["Analysis", "Grouping", "ModelCard", "group_names", "read_grouping", "write_grouping"]
