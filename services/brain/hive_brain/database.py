"""The base of the brain service's tables."""

from sqlalchemy.orm import DeclarativeBase

from hive_core.database.engine import COLUMN_TYPES


class Base(DeclarativeBase):
    type_annotation_map = COLUMN_TYPES
