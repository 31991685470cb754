#include "mining/formats/readers.hpp"
#include "mining/reference.hpp"

namespace headrace::mining {
namespace {

using Names = std::vector<std::string>;

Table table_of(const std::string& text, const TableOptions& options = {}, std::string_view extension = "") {
  return read_table(io::Input::from_memory("file", text), extension, options);
}

std::string spelt(const std::string& text, const BasketOptions& options = {}) {
  Context context({.device = Device::cpu()});
  const Baskets baskets = read_baskets(context.cpu(), io::Input::from_memory("file", text), options);
  std::string all;
  for (std::int64_t basket = 0; basket < baskets.size(); ++basket) {
    for (const Item item : baskets[basket]) {
      all.append(baskets.names[item]).append("+");
    }
    all.back() = '|';
  }
  return all;
}

TEST(MiningFiles, FindsHeadersAndNames) {
  EXPECT_EQ(table_of("1,2\n3,4\n").rows, 2);
  EXPECT_EQ(table_of("1,2\n3,4\n", {.has_header = true}).column_names, (Names{"1", "2"}));
  EXPECT_EQ(table_of("gene\ta\tb\n17\t1\t2\n").row_names, Names{"17"});
  EXPECT_EQ(table_of("gene\ta\tb\n17\t1\t2\n", {.has_row_names = false}).columns, 3);
  EXPECT_EQ(table_of(",0,1\n0,5,6\n").matrix().at(0, 1), 6);
  const Table turned =
      table_of("id;a;b;c\nx;1,5;2;3\ny;4;5;6\n", {.columns = {"C", "2-3"}, .transpose = true});
  EXPECT_EQ(turned.row_names, (Names{"c", "a", "b"}));
  EXPECT_EQ(turned.matrix().at(1, 0), 1.5);
  EXPECT_EQ(table_of("a,b,\n1,2,\n").columns, 2);
  EXPECT_EQ(table_of("0.1\n").matrix().at(0, 0), 0.1);
}

TEST(MiningFiles, NeverTakesTextOrNothingForZero) {
  const std::string text = "a,b\n1,2\n3,NA\n4,\n5,6\n";
  EXPECT_THAT([&] { table_of(text); }, throws_with<InputError>("file:3: the value in column 'b' is missing"));
  EXPECT_THAT([&] { table_of("a,b\n1,2\n3,x\n", {.missing = Missing::drop}); },
              throws_with<InputError>("file:3"));
  EXPECT_THAT([&] { table_of(text, {.columns = {"3"}}); }, throws_with<InputError>("no column '3'"));
  EXPECT_THROW(table_of("id\ta\tb\nx\tabout 1\t2\ny\t3\t4\nz\t5\t6\n"), InputError);
  const Table table = table_of(text, {.missing = Missing::drop});
  EXPECT_EQ(table.dropped, (std::vector<std::int64_t>{1, 2}));
  EXPECT_EQ(table.number_of(1), 3);
}

TEST(MiningFiles, LosesNoRowOrColumnSilently) {
  EXPECT_EQ(table_of("a,b\n,\n1,2\n,\n4,5\n,\n").dropped, (std::vector<std::int64_t>{0, 2}));
  EXPECT_THAT([] { table_of("a,b,c\n?,2,1\n3,1,1\n4,5,1\n"); },
              throws_with<InputError>("'?' in the first row"));
  EXPECT_THAT(table_of("id,a,b\n#1,2,3\nx,4,5\n").notes,
              testing::Contains(testing::HasSubstr("comments: 1")));
  for (const char* const text :
       {"0,1,2\n0.5,1,1\n", "country,2019,2020\nfr,5,1\n", ",2019,2020\n0,5,1\n", "CustomerID,a\n7,1\n"}) {
    EXPECT_EQ(table_of(text).rows, 1) << text;
  }
  EXPECT_EQ(table_of("CustomerID,a\n7,1\n").columns, 1);
  EXPECT_EQ(table_of("0,1,2\n3,4,5\n").rows, 2);
  EXPECT_EQ(table_of("1,2,3\n", {.columns = {"1-3"}, .label_column = "3"}).columns, 2);
}

TEST(MiningFiles, RefusesVectorsThatAreCutOff) {
  const std::string two("\2\0\0\0\7\10\2\0\0\0\11\12", 12);
  EXPECT_EQ(table_of(two, {}, ".bvecs").matrix().at(1, 1), 10);
  EXPECT_THROW(table_of(two.substr(0, 11), {}, ".bvecs"), InputError);
}

TEST(MiningFiles, StandardisesAConstantColumnToZero) {
  Table table = table_of("0.1,1\n0.1,3\n");
  standardize(table, scaling_of(table));
  EXPECT_EQ(values_of(table), (std::vector<double>{0, -1, 0, 1}));
}

TEST(MiningFiles, DoubtsAFirstLineThatRises) {
  EXPECT_EQ(table_of("Country,1990,1995,2005\nA,5,7,1\n").rows, 1);
  EXPECT_EQ(table_of(",0,6,12\nA,5,7,1\n").rows, 1);
  EXPECT_THAT(table_of("time,0,6,12\nA,5,7,1\n").notes,
              testing::Contains(testing::HasSubstr("taken for a row")));
}

TEST(MiningFiles, ReadsEachLayoutOfBaskets) {
  EXPECT_EQ(spelt("1 20 \r\n0\r\n"), "1+20|0|");
  EXPECT_EQ(spelt("sep=,\nwhole milk,\"a, b\",\ncream ,,\n"), "whole milk+a, b|cream|");
  EXPECT_EQ(spelt("order,item\n7,a\n8,b\n7,c\n"), "a+c|b|");
  for (const char* const text :
       {"a,b,c\nTrue,False,True\nFalse,True,False\n", ",a,b,c\n0,1,0,1\n1,0,1,0\n", ",0,1\n0,a,c\n1,b,\n",
        "V1,V2\na,c\nb,NA\n", "a|c\nb\n", "7,a\n8,b\n7,c\n", "\"a,c\"\nb\n", "products\n\"a, c\"\nb\n",
        "id,items\n7,\"{a,c}\"\n8,{b}\n", ",0\n0,\"['a', 'c']\"\n1,['b']\n", "order\titems\n7\ta,c\n8\tb\n",
        "\"order\" \"item\"\n1 7 a\n2 8 b\n3 7 c\n",
        "order_number,order_id,item_number,product_name\n1,7,1,a\n1,7,2,c\n1,8,1,b\n"}) {
    EXPECT_EQ(spelt(text), "a+c|b|") << text;
  }
  EXPECT_EQ(spelt("\"['a, b', \"\"c's\"\"]\"\n"), "a, b+c's|");
  for (const char* const text :
       {"order_id,items\n1,a;c\n2,b\n", "items,total\n\"a,c\",3\nb,4\n", "['a', 'c']\n['b']\n",
        "[\"a\",\"c\"]\n[\"b\"]\n", "1,['a' 'c']\n2,['b']\n",
        "customer_id,items\n1,\"c(\"\"a\"\", \"\"c\"\")\"\n1,b\n",
        "x\n\"frozenset({'a', 'c'})\"\nfrozenset({'b'})\n",
        "Unnamed: 0,a,b,c\n0,True,False,True\n1,False,True,NA\n", "a,b,c\nyes,no,yes\nno,yes,no\n",
        "a,b,c\nt,?,t\n?,t,?\n", "InvoiceNo,a,b,c\n536365,2,0,6\n536366,0,1,0\n",
        "Date,a,b,c\n2020-01-01,1,0,1\n2020-01-02,0,1,0\n", "Item(s),Item 1,Item 2\n2,a,c\n1,b,\n",
        "TransactionID,Item1,Item2\n7,a,c\n8,b\n"}) {
    EXPECT_EQ(spelt(text), "a+c|b|") << text;
  }
  EXPECT_EQ(spelt("Sales in May\n\nShop,3\norder,item\n7,a\n8,b\n7,c\n"), "a+c|b|");
  EXPECT_EQ(spelt("a b\nitem cart\nb c\n"), "a+b|item+cart|b+c|");
  EXPECT_EQ(spelt("a,b\nitem,cart\nb,c\nd\n"), "a+b|item+cart|b+c|d|");
  EXPECT_EQ(spelt("order_id,products\n1,\"a, b\"\n1,c\n"), "a, b+c|");
  EXPECT_EQ(spelt("order_id,product,tags\n1,a,[x]\n2,b,[y]\n"), "a|b|");
  EXPECT_EQ(spelt("index,a,b\n0,1,0\n1,1,1\n"), "a|a+b|");
  EXPECT_EQ(spelt("item1,item2\nitem2,item3\n"), "item1+item2|item2+item3|");
  EXPECT_EQ(spelt("Item 1,Item 2\n7,9\n8,9\n", {.format = BasketFormat::baskets}), "7+9|8+9|");
  EXPECT_EQ(spelt("order,product\n1,\"a, b\"\n2,\"a, b\"\n3,c\n"), "a, b|a, b|c|");
  EXPECT_EQ(spelt("what,n\n\"a,c\",1\nb,1\n", {.format = BasketFormat::lists, .columns = {"what"}}),
            "a+c|b|");
  EXPECT_EQ(spelt("order,item\n1,\"a, b\"\n1,\"c, d\"\n"), "a, b+c, d|");
  EXPECT_THAT([] { spelt("order,item\n1,a\n2,NA\n"); }, throws_with<InputError>("file:3"));
  EXPECT_EQ(spelt("order,item\n1,a\n2,\n", {.drops_missing = true}), "a|");
  EXPECT_EQ(spelt("n,what,who\n1,a,x\n1,b,x\n", {.columns = {"who", "what"}}), "a+b|");
}

}  // namespace
}  // namespace headrace::mining
