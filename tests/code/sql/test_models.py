import random

from tests.code.sql.test_schemas import indexes, tables, values

DJANGO = {
    "shop/__init__.py": "",
    "shop/base.py": """
from django.db import models

class Stamped(models.Model):
    created = models.DateTimeField(null=True)
    class Meta:
        abstract = True
""",
    "shop/models.py": """
from django.conf import settings
from django.db import models
from .base import Stamped

class Recent(models.Manager):
    def purge(self):
        self.filter(created=None).delete()

class Author(models.Model):
    name = models.CharField("Full name", max_length=80, unique=True, default="x")
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE)

class Tag(models.Model):
    code = models.SlugField(primary_key=True, db_column="tag_code")
    class Meta:
        db_table = "tags"

class Book(Stamped):
    title = models.TextField()
    author = models.ForeignKey("Author", models.CASCADE, related_name="books")
    tags = models.ManyToManyField(Tag)
    recent = Recent()
    class Meta:
        indexes = [models.Index(fields=["-title", "author"], name="by_title")]
    def touch(self):
        self.save(update_fields=["title"])

class Novel(Book):
    genre = models.TextField()

class Cheap(Book):
    class Meta:
        proxy = True
""",
    "shop/views.py": """
from django.contrib.auth.models import User
from django.db.models import Q
from django.shortcuts import get_object_or_404
from . import models
from .models import Author, Book as B, Cheap
from .fake import Tag

def search(): return B.objects.filter(Q(title="") | Q(author__name__contains="")).order_by("-pk")
def rename(): models.Author.objects.filter(pk=1).update(name="")
def make(): Author(name="").save()
def ensure(): Author.objects.get_or_create(name="")
def edit():
    author = get_object_or_404(Author, pk=1)
    author.save()
def clear(author: Author): author.books.all().delete()
def label(book: B): book.tags.add(1)
def each():
    for book in Cheap.recent.all():
        book.delete()
def novels(): return models.Novel.objects.count()
def users(): return User.objects.all()
def namesake(): Tag.objects.filter(code=1); Tag().save()
""",
    "shop/fake.py": "class Tag:\n    objects = []\n    def save(self): pass\n",
}

ALCHEMY = {
    "app/__init__.py": "",
    "app/db.py": """
from flask_sqlalchemy import SQLAlchemy
from sqlalchemy.orm import declarative_base
Base = declarative_base()
db = SQLAlchemy()
""",
    "app/models.py": """
import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship
from sqlmodel import Field, SQLModel
from .db import Base, db

log = sa.Table("log", Base.metadata, sa.Column("text", sa.Text, index=True))

class Keyed:
    id = sa.Column(sa.Integer, primary_key=True)

class Owned(Base):
    __abstract__ = True
    owner_id: Mapped[int] = mapped_column(sa.ForeignKey("users.id"))

class User(Keyed, Base):
    __tablename__ = "users"
    name = sa.Column("user_name", sa.String(40), nullable=False, server_default="x")
    posts = relationship("Post")

class Post(Keyed, Owned):
    __tablename__ = "posts"
    __table_args__ = (sa.UniqueConstraint("owner_id", "body", name="once"),)
    body: Mapped[str | None]

class BlogEntry(db.Model):
    id = db.Column(db.Integer, primary_key=True)

class HeroBase(SQLModel):
    name: str

class Hero(HeroBase, table=True):
    id: int | None = Field(default=None, primary_key=True)
""",
    "app/use.py": """
from sqlalchemy import delete, select, update
from sqlalchemy.dialects.postgresql import insert
from .db import db
from .models import BlogEntry, Hero, Post, User, log

def find(session): return session.query(User).join(User.posts).filter(User.name == "").all()
def add(session): session.add(User(name=""))
def remove(session): session.delete(session.get(Post, 1))
def merge(session, hero: Hero): session.merge(hero)
def pick(session):
    for post in session.scalars(select(Post).where(Post.body != None)):
        session.add(post)
def change(session): session.execute(update(User).values(name=""))
def wipe(session): session.execute(delete(Post))
def purge(session): session.query(Post).filter_by(body="").delete()
def upsert(): return insert(Hero).values(name="").on_conflict_do_update()
def core(): return log.insert(), select(log.c.text)
def flask(): db.session.delete(BlogEntry.query.first())
def namesake(seen, other): seen.add(User()); other.update(User)
""",
}


def uses(repo):
    rows = repo.db.query(
        "MATCH (s:Symbol)-[r:DataAccess]->(t) RETURN s.name, type(r), t.qualified_name, t:Table"
    )
    found = {}
    for symbol, type_, name, is_table in rows:
        found.setdefault(symbol, []).append(f"{type_[0]}:" * is_table + name.removeprefix("repo:"))
    return {symbol: " ".join(sorted(names)) for symbol, names in found.items()}


def test_django(repo):
    repo.index(DJANGO)
    assert tables(repo) == {
        "shop_author": "id name user_id",
        "tags": "tag_code",
        "shop_book": "author_id created id title",
        "shop_book_tags": "book_id id tag_id",
        "shop_novel": "book_ptr_id genre",
        "auth_user": "",
    }
    names = "data_type", "format", "mandatory", "initial_value", "label"
    assert values(repo, "repo:shop_author.name", *names) == (
        "CharField",
        "80",
        True,
        "x",
        "Full name",
    )
    assert indexes(repo)["by_title"] == (["title", "author_id"], False, False)
    assert repo.links("REFERENCES").keys() >= {
        ("repo:shop_book.author_id", "repo:shop_author.id"),
        ("repo:shop_book_tags.tag_id", "repo:tags.tag_code"),
        ("repo:shop_novel.book_ptr_id", "repo:shop_book.id"),
    }
    assert uses(repo) == {
        "purge": "D:shop_book D:shop_novel shop_book.created",
        "touch": "W:shop_book shop_book.title",
        "search": "R:shop_author R:shop_book shop_author.name shop_book.author_id shop_book.id "
        "shop_book.title",
        "rename": "W:shop_author shop_author.id shop_author.name",
        "make": "C:shop_author",
        "ensure": "C:shop_author R:shop_author shop_author.name",
        "edit": "R:shop_author W:shop_author shop_author.id",
        "clear": "D:shop_book",
        "label": "C:shop_book_tags",
        "each": "D:shop_book R:shop_book",
        "novels": "R:shop_book R:shop_novel",
        "users": "R:auth_user",
    }


def test_a_model_with_a_base_from_another_library(repo):
    source = """
from django import forms
from django.db import models
from treebeard.mp_tree import MP_Node
class Category(MP_Node):
    name = models.TextField()
    class Meta:
        app_label = "shop"
class Search(forms.Form):
    name = forms.CharField()
"""
    assert tables(repo.index({"a/models.py": source})) == {"shop_category": "id name"}


def test_literals_that_cannot_be_stored(repo):
    source = f"""
from django.db import models
class A(models.Model):
    x = models.TextField(default="\\ud800", max_length=0x{"f" * 5000})
A.objects.values("\\ud800")
"""
    assert (tables(repo.index({"a/models.py": source})), repo.report.problems) == (
        {"a_a": "id x"},
        [],
    )


def test_sqlalchemy(repo):
    repo.index(ALCHEMY | {"schema.sql": "CREATE TABLE users (id bigint, age int);"})
    assert tables(repo) == {
        "log": "text",
        "users": "age id user_name",
        "posts": "body id owner_id",
        "blog_entry": "id",
        "hero": "id name",
    }
    names = "data_type", "mandatory", "initial_value"
    assert values(repo, "repo:users.id", *names) == ("BIGINT", True, None)
    assert values(repo, "repo:users.user_name", *names) == ("String", True, "x")
    assert values(repo, "repo:posts.body", *names) == ("str", False, None)
    assert indexes(repo)["once"] == (["owner_id", "body"], True, False)
    assert ("repo:posts.owner_id", "repo:users.id") in repo.links("REFERENCES")
    assert uses(repo) == {
        "find": "R:posts R:users users.user_name",
        "add": "C:users",
        "remove": "D:posts R:posts",
        "merge": "C:hero W:hero",
        "pick": "R:posts W:posts posts.body",
        "change": "W:users users.user_name",
        "wipe": "D:posts",
        "purge": "D:posts posts.body",
        "upsert": "C:hero W:hero hero.name",
        "core": "C:log R:log log.text",
        "flask": "D:blog_entry R:blog_entry",
    }


def test_edits_to_models_reach_their_users(repo):
    rng, files = random.Random(1), DJANGO | ALCHEMY
    swaps = [
        ("shop/base.py", "(models.Model)", ""),
        ("shop/base.py", "abstract = True", "pass"),
        ("shop/models.py", '"books"', '"works"'),
        ("shop/models.py", "proxy = True", "db_table = 'cheap'"),
        ("shop/views.py", ".fake", ".models"),
        ("app/db.py", "declarative_base()", "object"),
        ("app/models.py", '"users"', '"people"'),
        ("app/models.py", "import sqlalchemy", "\nimport sqlalchemy"),
    ]
    repo.index(files)
    for path, old, new in rng.sample(swaps, len(swaps)):
        repo.edit({path: files[path].replace(old, new)})
    repo.edit({"shop/models.py": None, "app/models.py": None})
    assert repo.names("Table") <= {"repo:auth_user", "repo:shop_stamped"}
