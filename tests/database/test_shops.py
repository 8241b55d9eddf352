"""The product exports of Shopify and WooCommerce."""

import pytest

SHOPIFY = """\
Handle,Title,Body (HTML),Vendor,Tags,Published,Option1 Name,Option1 Value,Option2 Name,\
Option2 Value,Variant SKU,Variant Inventory Tracker,Variant Inventory Qty,\
Variant Inventory Policy,Variant Price,Variant Compare At Price,Image Src,Cost per item,Status
mug,Mug,<style>p{}</style><p>Holds <b>tea</b> &amp; soup.</p>,Kiln,"gift, buy:acme",true,\
Size,Small,Colour,Red,M1,shopify,0,deny,9.00,12.00,https://example.com/1.jpg,3.10,active
mug,,,,,,,Large,,Red,M2,shopify,4,deny,11.00,,,3.90,
mug,,,,,,,Large,,Blue,M3,shopify,0,continue,11.00,,,3.90,
mug,,,,,,,,,,,,,,,,https://example.com/2.jpg,,
vase,Vase,,Wheel,,true,Color,Green,,,V1,,0,deny,30.00,,,9.00,active
card,Card,,Kiln,,true,Title,Default Title,,,C1,shopify,7,deny,2.50,,,0.40,active
jug,Jug,,Kiln,,true,Title,Default Title,,,J1,shopify,0,deny,18.00,,,6.00,active
urn,Urn,,Kiln,,true,Size,Small,,,U1,shopify,5,deny,80.00,,,20.00,draft
urn,,,,,,,Large,,,U2,shopify,5,deny,95.00,,,24.00,
"""
NEWER = {
    "Handle": "URL handle",
    "Body (HTML)": "Description",
    "Published": "Published on online store",
    "Variant Inventory Tracker": "Inventory tracker",
    "Variant Inventory Qty": "Inventory quantity",
    "Variant Inventory Policy": "Continue selling when out of stock",
    "Variant Compare At Price": "Compare-at price",
    "Variant ": "",
    " Name": " name",
    " Value": " value",
}
WOOCOMMERCE = """\
ID,Type,SKU,Name,Published,Visibility in catalog,Date sale price ends,In stock?,Purchase note,\
Sale price,Regular price,Categories,Parent,Attribute 1 name,Attribute 1 value(s),\
Attribute 1 visible,Attribute 2 name,Attribute 2 value(s),Attribute 2 visible,Meta: _cost
1,variable,MUG,Mug,1,visible,,1,,,,Kitchen > Cups,,Color,"Red, Blue",1,Size,"Small, Large",1,
2,variation,M-R,Mug - Red,1,visible,,1,,8,9,,MUG,Color,Red,,Size,,,3
3,variation,M-B,"Mug - Blue, Small",1,visible,2020-01-31,backorder,,7,10,,id:1,\
Color,Blue,,Size,Small,,3
4,variation,M-X,"Mug - Blue, Large",1,visible,,0,,,11,,MUG,Color,Blue,,Size,Large,,3
5,simple,VASE,Vase,1,visible,,1,Thanks,,30,Decor,,Color,Green,1,Factory,Acme,0,9
6,simple,JUG,Jug,1,visible,,0,,,18,Decor,,,,,,,,6
7,variable,URN,Urn,-1,visible,,1,,,,Decor,,Size,Small,1,,,,
8,variation,U-S,Urn - Small,1,visible,,1,,,80,,URN,Size,Small,,,,,20
9,simple,PIN,Pin,1,hidden,,1,,,1,Decor,,,,,,,,
10,grouped,SET,Set,1,visible,,1,,,,Decor,,,,,,,,
"""


def cells(catalogue, *names):
    return [tuple(catalogue.row(row)[name] for name in names) for row in range(len(catalogue))]


@pytest.mark.parametrize(
    "renamed", [{}, NEWER, {"Variant Price": "Variant Price ($)"}], ids=["older", "newer", "unit"]
)
def test_shopify(read, renamed):
    header, rows = SHOPIFY.split("\n", 1)
    for old, new in renamed.items():
        header = header.replace(old, new)
    catalogue = read(f"{header}\n{rows}")
    assert cells(catalogue, "Title", "Vendor", "Size", "Color", catalogue.price) == [
        ("Mug", "Kiln", "Large", "Red", "11.00"),
        ("Mug", "Kiln", "Large", "Blue", "11.00"),
        ("Vase", "Wheel", "", "Green", "30.00"),
        ("Card", "Kiln", "", "", "2.50"),
    ]
    assert (catalogue.options, catalogue.products.tolist()) == (("Size", "Color"), [0, 0, 1, 2])
    assert catalogue.unavailable == ("Jug",)
    assert list(catalogue.identifiers(1).values()) == ["M3", "mug"]
    said = {column.label: column.cell(0) for column in catalogue.columns.values()}
    assert said == {
        "name": "Mug", "description": "Holds tea & soup.", "brand": "Kiln", "tags": "gift",
        "price": "11.00", "size": "Large", "color": "Red",
    }  # fmt: skip


def test_woocommerce(read):
    catalogue = read(WOOCOMMERCE)
    assert list(catalogue.columns) == ["Name", "Regular price", "Categories", "Color", "Size"]
    assert cells(catalogue, *catalogue.columns) == [
        ("Mug", "8", "Cups", "Red", "Small"),
        ("Mug", "8", "Cups", "Red", "Large"),
        ("Mug", "10", "Cups", "Blue", "Small"),
        ("Vase", "30", "Decor", "Green", ""),
    ]
    assert (catalogue.options, catalogue.products.tolist()) == (("Color", "Size"), [0, 0, 0, 1])
    assert catalogue.unavailable == ("Jug",)
    assert catalogue.identifiers(2) == {"ID": "3", "SKU": "M-B"}
    assert len({catalogue.key(row) for row in range(4)}) == 4


def test_a_translated_woocommerce_export_is_refused(read):
    translated = WOOCOMMERCE.replace("Type", "Typ").replace("Regular price", "Regulärer Preis")
    with pytest.raises(ValueError, match="headers are not in English"):
        read(translated)


def test_any_table_may_name_its_options_in_cells(kayaks):
    more = {"Option 1 Name": ["Hull", "Hull", "Seat", ""], "Option 1 Value": [*"abc", ""]}
    assert cells(kayaks(more), "Hull", "Seat") == [("a", ""), ("b", ""), ("", "c"), ("", "")]


def test_a_row_with_no_name_and_no_price_is_not_offered(kayaks):
    catalogue = kayaks({"Name": ["Gull", "", "", "Skua"], "Price": [5, "", 7, ""]})
    assert (len(catalogue), catalogue.omissions.rows) == (3, {"no name and no price": 1})
