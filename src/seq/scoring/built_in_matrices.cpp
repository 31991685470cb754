// The classic substitution matrices that NCBI distributes, which are in the public domain: BLOSUM (Henikoff
// and Henikoff 1992), PAM (Dayhoff, Schwartz and Orcutt 1978) and NUC.4.4 (Todd Lowe 1992).
//
// All are symmetric, so only the lower triangle is kept, row by row, at one character a score:
// 0 to 9 and A to Z are 0 to 35, and a to z are -1 to -26.
#include <algorithm>
#include <array>
#include <cstddef>

#include "seq/scoring/matrix_table.hpp"

namespace headrace::seq {
namespace {

struct PackedMatrix {
  std::string_view name;
  std::string_view letters;
  std::string_view triangle;
};

constexpr std::string_view amino_acids = "ARNDCQEGHILKMFPSTWYVBZX*";
constexpr std::string_view nucleotides = "ATGCSWRYKMBVHDN";

// clang-format off
constexpr auto packed_matrices = std::to_array<PackedMatrix>({
    {"BLOSUM30", amino_acids,
     "4a80b80a19cbacH13aab80aa11260b0adbb8baabe00cE0c0dbbcab6abba0baba240100c02abbb4100cbaab21226baaeccdcc"
     "02abAaacac01a1cc1ddB1a00ba00aab0baa41c1ab0bbb00a0b025e0gdbaa1ecbbc1cceKd0dafabc0a3aa3bba591abbbcccc4"
     "1b01da1c150b45ba00bba0bcb00ecb500a0045b0ca1ad0aaabc040a0ab0aaa0000aa00ba0a0aggggggggggggggggggggggg1"},
    {"BLOSUM35", amino_acids,
     "5a8aa7aa18bcacF021ac7aaa2a260b1bcbb7ba10daabCacacdbccc5bbbbbbacb25020ab01abbb500acdaba11306baacddccc"
     "12a08bbbad00baac0cdA1a0ac001abb0aab40b0aa0abba000a025b0bceaaada0011dbbGa0bbe0ab000a03cab380abbbcbcd4"
     "2b11ca1b05aa45b0000bb0bba0acbb5a001b45bacb1bc00aaab040a0abaaaa0000aa00aa0a0aeeeeeeeeeeeeeeeeeeeeeee1"},
    {"BLOSUM40", amino_acids,
     "5b9a08aa29bcbbG021ad8aaa2b271c0bcbc8b010d00bDacbddcddc6bbccbbbdb26a300c11bacb6aabccabb113a7cbcdbdccb"
     "12c09bcbbeb0abbdabdB1a10a100abc0bba50b0aaaabbaa0aa026cbdefabbecabb1dedJbabcdabc200a14cba390bccbccdd4"
     "2b10ca1ca5aa46b01a0cc0ccb00dcc5a001c45b0db1bda0abbc250aaabaaaaaaa0ab00baaaaafffffffffffffffffffffff1"},
    {"BLOSUM45", amino_acids,
     "5b7a06ba27acbcCa100c6a002c260b0acbb7b010c10bAacbdcbcdc5abccbbbcb25a300c11bacc5aabcb0bb022a6bbbdbdccb"
     "01c08abbada0bbbcabc91a10a000abcabba40a0aaaabbaaaaaa25bbddebcbcbbbb1cdcFbabbcabc200a03cba380bccacccc3"
     "1b10ca0ca5aa45b01a0cc0bcb00dbc4a001c44b0cb1aca0abbc240aaabaaaaaaaaaa00baaaaaeeeeeeeeeeeeeeeeeeeeeee1"},
    {"BLOSUM50", amino_acids,
     "5b7aa7bb28adbdDa100c7a002c260c0acbc8b01ac10bAadcdbcddd5bcddbbcdc25a30ac21b0cc6abbdb0bca23b7ccdebdcda"
     "01d08acbadaabbcdacdA1a10a0a0acc0bca50a0aaaabbaaaaba25ccdeeaccccbca1ddcFbabccabc2aab04cbb280ccdaccdd4"
     "1c1acb0ca5ba45c01a0dd0cdb00ecd5a001c45b0cc1ada0abbc25aaaabaabaaaaabba0caaaaaeeeeeeeeeeeeeeeeeeeeeee1"},
    {"BLOSUM55", amino_acids,
     "5b8ba8bb280dcdDa100d7a002d270c0bcbc8b01ad1abBbdddbdded6bcdebcdec26a30ad21b0dc6abcdb0ccb23b8ccdecddda"
     "01d09acbbcaacccdaceA2a10a000acc0bca50a0aaaabbabaaca26dceedbcccccdb2edcFbbbccabd2aaba4dbb390cddaccdd4"
     "1c1acb0db5ba45d01a0dd0ceb0aecd5a001d45c0dc1bda0acbc25aaabbaabaaaaabbaacaaaaaeeeeeeeeeeeeeeeeeeeeeee1"},
    {"BLOSUM60", amino_acids,
     "4a5a06ba160cbc9a100c5a002c250b0abbb6b01ac10b7acccacccc4abccabcdc24a20ac11aacb4aabca0bba12a5bcccbccca"
     "00c06abbacaabbccabd71a10a000abb0aba40a0aaaabbaaaaba14ccddbbcbbbbca1dcbAbbbcbabc2aaba3cbb260bccabbcc3"
     "1b1abb0ca4ba34c01a0cc0ccb00dbc4a001c34b0cb1aca0abbb130aaabaaaaaaaaab00baaaaaddddddddddddddddddddddd1"},
    {"BLOSUM62", amino_acids,
     "4a5b06bb160ccc9a100c5a002d250b0acbb6b01ac00b8acccaccdc4abcdabcdc24a20ac11bacb5aabca0bcb12a5bcccbccca"
     "00c06abbacaabbccabd71a10a000abb0aba40a0aaaabbaaaaba15ccddbbcbbcbca1dcbBbbbcbabc2aaba3cbb270cccabbcc3"
     "1b1abb0ca4ba34c01a0cd0ccb0adcc4a001c34b0cc1aca0acbb140aaabaaaaaaaaab00baaaaaddddddddddddddddddddddd1"},
    {"BLOSUM65", amino_acids,
     "4a6b06bb160dcd9a100c6a002d250baacbb6b01ac10b8acccaccdc4bbddabcdc24a20ac11bacc5abbcb0bcb12b6bccdbccca"
     "00c06abbbcaabbccacd81a10a000abc0bba40a0aaaabbaaaaba15ccdebbccbbbcb1dccAbbbcbbbc2aaba3cbb270cccabccc3"
     "1b1abb0ca4ba34c01a0cd0ccb0adcc4a001d34b0cc1bca0acbb14aaaabaabaaaaabbaabaaaaaeeeeeeeeeeeeeeeeeeeeeee1"},
    {"BLOSUM70", amino_acids,
     "4b6ba6bb16adcd9a10ac6a001d250cabcbb6b00ad10b8bcddacddd4bcddbbcdc24a20ad11bacc5abbcb0bcb12b6bccdbcdda"
     "00c06abbbcbacbccacd81a00a00aacc0bca40a0aaaabbabaaba15ccdecbdcbcbcb1dccBbbbdcbcd2aaba3cbb270ccdabcdc3"
     "1c1acb0cb4ba34d01aaddacdb0adcc4a001d34b0cc1bda0acbc04aaabbaabaaaaabbaacbaaaaeeeeeeeeeeeeeeeeeeeeeee1"},
    {"BLOSUM75", amino_acids,
     "4b6ba6bb16adcd9a10ac6a0a1e250cabcbc6b00ad10b8bcddacded4bcddbcddc14a20ad11bacc5abcdb0bcb12b6ccddbdddb"
     "00d06abcbdbacbccacd81a0aa00aacc0bca50a0aaaabbabaaba15ccdecbdcbcbdb1eccBbbcdcbcd2babb3dbb270ccdabcdd3"
     "1c1acb0cb4ba34d01aaddacdb0aecd4a001d34b0dc1bdb0accc04aaabbaababaaabbaacbabaaeeeeeeeeeeeeeeeeeeeeeee1"},
    {"BLOSUM80", amino_acids,
     "7c9ca9cc2AafegDb10ae9baa2g380dacfdd9c01bg10dCcefgbefgf7cdfgcdfge26a30bf21caed8bcdfcaded23c9deffdeffb"
     "a0e0AacdcfcbedeebdfC2b1abaaabddacdb70b0bbabccbcaadc28eeghedffdedfc0gfeGdddfecef3cbdc4fcc3Badefbddfe4"
     "1d1bdc0ec7cb56fa1bafgaefd0ahef6b0a1g56d0fe1cfbabedd06abbcdbbcbbbbbccaaecbcabhhhhhhhhhhhhhhhhhhhhhhh1"},
    {"BLOSUM85", amino_acids,
     "5b6ba7bb17adde9a10ad6aaa1e260cabdcc6b00be1ac8bddebdded5bcdebcdec14a20ad10bacc6bbcdb0cdc12b7cdddcdddb"
     "a0da7abcbdbbccddbcd81a0abaaaaccabca50b0bbaabbabaacb15cdefdcddccceb0eddBcccdcbde2bbcb3dbb27acddaccdd3"
     "0c0acb0cb5bb44da0aaeeaddc0aedd4a0a1e44c0dd1bdbaadcc04abbbcaabbbbaabbaacbababfffffffffffffffffffffff1"},
    {"BLOSUM90", amino_acids,
     "5b6ba7cc17aede9a10ad7aaa1f260cabdcc6b00be1ac8bddebdded5bcdebcded15a20ad10badc6bbcdb0cdc12b7cddecdeeb"
     "a0da7acccdbbccddbcd81a0abaaabccabcb50b0bbaacbabaacb16ddefdcedcdceb0eddBcccddcde1bbcb3dcb28acdebcced3"
     "0c0bcbacc5bb44da0baeeaddc0afdd4a0a0e44c0dd1bdbaadcc04abbbcabbbbbaabbaacbbbabfffffffffffffffffffffff1"},
    {"BLOSUM100", amino_acids,
     "8cAdbBee1AbhehEb0abgBcbb2i2Aafbdgef9da0ch1bfDdgghcfgig8dfgheeghf28b3ach20ecffAcdehdbege13dCefghdfhhd"
     "b0faBbeeehddfeggcegC1c0bcbbbcefbdec9acadcccedcdcbed29fghjgehgefehd0hggHeeegfdgh1ddee4gee2Cbfghceehg4"
     "0e0cfdaee8dd56gb0cbhhbggeabifg6bab0h57eagf0dgdbcgfe06bccdebcddccccddbbfdcdbcjjjjjjjjjjjjjjjjjjjjjjj1"},
    {"PAM10", amino_acids,
     "7j9gi9fqa8jkquAgdgft9eoe0ta8dmffmjg7kdbgjbimAhhhkikhqm9iljsuhmnid7jbdhtfgjjik7hgoqtgjlqcbdClllusstli"
     "eetg9dgilkfijgljjkm8cfbgfhgdijlghid7cjehkiijkejfglgb8tekuvswujtirsgthsDkngqgrktfijlqatjihAeklkijjiia"
     "emdlijfvj8fk77rfafdilepnjdfmik7fgfat77hdijfhtghiumjc7fifimhhhhhihilhfgpkhhhhwwwwwwwwwwwwwwwwwwwwwww1"},
    {"PAM20", amino_acids,
     "6h9eg8dl18himpAebedp9ckc2p08ckddkhe7hcaeh0fj9fffigifmk9gjhoqfjlgb7habfpdehhgi7fekmpehjmb0cBijjqoopjg"
     "cdpe9begiidggejhhik8adaedfecghiefgc7ahcfiggghchdeje07pciqrosqhpgnofpfoDikemenipdghjm1phgfAciiighhgg1"
     "cjbighdrh7ei66nd0dbgjcllhbdkgi6ded0p76fbghefpefgqkha6dgdgkfffffgffifdemiffffsssssssssssssssssssssss1"},
    {"PAM30", amino_acids,
     "6g8df8cj28fhknAdbcbn8bib2n18biccigd6gb0dg1ei9eeegfheki8fhgloeijfa7g0adncdgffh7edikmdghja1bBhiiommnif"
     "bcnd9bdfhhcefdhgfhj80c0dcedbfghdefb6afbeheffgbgcdid07mbhoomqognflmdnemDhjdkdlhncfgik2mgfeAbhhhfgfef2"
     "biahffcog7cg66lc1cafibjjgacjfh6cdc1n66eafgdemdefnif06cfceieeeeefeehecdkgeeeeqqqqqqqqqqqqqqqqqqqqqqq1"},
    {"PAM40", amino_acids,
     "6f8ce7ci27fgil9cacbl8bha3l27ahbchfc6fa1cg1dh9dedfegeih8ehfkmdhiea7f10dlbdfeeg6dcgilcfgi01aBghhmkklhe"
     "bblc9aceggbeecgffgi80b0cbddaefgcefa60eadgeeefbfbchc17lagmnkomflejkdldkDgidjcjhlcefhj2lffdAbgggeffef2"
     "bhageebnf7cf66kb2baehbhifabifg6bcb2l66d0efcdlcdemhf16cecehdddddeddgdbcigddddooooooooooooooooooooooo1"},
    {"PAM50", amino_acids,
     "5e8bd7bg27efhk9c0bak8aga3k27agbbgec6e01bf2cg9cddfefdhg8egfjldgie06e10ckbcfdef6dcfhkcegh02aAghgljjkhe"
     "aakc90cdffbddcgfefh80b1bbdcadegcdea60eacfdddeaebcgc16kaglmjmlfkeijckdjDfhcicigkbeehh3keed9afffeeede3"
     "ag0fddblf7be56ib2b0egagieabhef5bba2k66d0eebdkccdkhe16bdbdgccddceddfdbbifcccdmmmmmmmmmmmmmmmmmmmmmmm1"},
    {"PAM60", amino_acids,
     "5e8bc6bf27efgj9c0baj7af03j270gabgeb6e01bf2cf8cddededgf7dfeikcghd06e20bjaceddf6cbfgjbefg120Afgfkiijgd"
     "aajb80bdefacdbfedfg71b1bacb0ddfbde051daceddceaebbfb16j0fklilkejdhicjdiDfhchbhgjbdegg3jeec9aeefdedde3"
     "af0eddake6be55ia2b0dgafhd0bhee5bba2j65c0debdjbcdkge15bdbcfcccccdccecbbhecccclllllllllllllllllllllll1"},
    {"PAM70", amino_acids,
     "5d8bc6af36degi9b0a0i7ae03i260faafdb6d01ae2bf8bccededff7dfehjcfgd16d20biabecde6cbegibdff120Afgfjhiigd"
     "0aib80bcdeaccbeedeg71a1aacb0cdfbcd051d0becccdadabfb26i0fjkhkjeidghbichDegcgbhfiaddgg4iedc9aeeedddcd3"
     "0f0eccaje6ad55ha2a0dfafgd0agde5aba2i55c1ddbcibbcjgd15bcbcfbccccdccecabgebbcckkkkkkkkkkkkkkkkkkkkkkk1"},
    {"PAM80", amino_acids,
     "4d7ab5ae36defi9b0a0i7ad04i260faafdb6d02ae2be8bccdddcfe7deegicfgd16d20biabdcde6cbdfhbdee1209efeihhifc"
     "00ib80bcdeaccbeddeg71a1aacb0cdebcd041c0bdccbdadabeb25h0ejjhkjdhcggbichDegcgbgfhacdff4hddb90edecddcd3"
     "0e1dccaje6ac45g02a0dfaegc0agdd5aa02i55b1ddachbbcifd25acacebbcbbccbebaagdbbbckkkkkkkkkkkkkkkkkkkkkkk1"},
    {"PAM90", amino_acids,
     "4d7ab5ae36cefh9b0a0h60d04h260eaaeca5d12ae2ae8bccdcdcee6cedgicefc16c21bhabdbce5bbdehbdee1209efehgghfc"
     "00ha80abdeabcbddcdf71a1aabb0cceacd041c0bdcbbc0cabea25h0eijgjidhcfgbhcgDefbfaffhaccff4hddb90dddcdccd3"
     "0e1dccaid6ac45g02a1ce0efc0agdd4aa03h55b1cdachbbbhfc25ababebbbbbcbbdbaafdbbbbjjjjjjjjjjjjjjjjjjjjjjj1"},
    {"PAM100", amino_acids,
     "4c7ab5ad35ceeg9b1a0h60c14h251eaaeca5c12ad3ad7bccdcdced6cedfhbefc16c21ah0acbcd5badegbddd1309efehgghfc"
     "00ga81abcdabbaddcdf71a1aaba0bcdacd041c0bdbbbc0caaea25g1eiigiidgcffagcgCdfbfafegaccfe4gddb90dcdccccc3"
     "0d1ccb0id5ac44f03a1ce0dfc0afdd4aa03h54b1cdabgabbhfc25ababebbbbbcbbdbaafdbbbbiiiiiiiiiiiiiiiiiiiiiii1"},
    {"PAM110", amino_acids,
     "3c7aa4ad25cdeg9a101g60c14g251d00eca5c120d3ad7acbccccdd6cddfhbefc16c21ag0acbcd5bacegacdd1308dedgffgec"
     "00ga81abcd0bbaddcdf61a1aaba0bcdabd031b0acbbbc0caada25g1ehifihdgcefagcfCdebeafegabcee4gccb80dcdcccbc3"
     "1d1cbb0hd5ab34f0301ce0dfb0afcc4aa03g44b1ccabgaabgec24ababdabbbbbbbdbaaecbabbiiiiiiiiiiiiiiiiiiiiiii1"},
    {"PAM120", amino_acids,
     "3c6aa40c25cdeg9a101g60c13g251d00dca5c120d3ad7abbccccdd6cddegbdec15b21ag0acbcd5bacdfacdd1308dedgffgec"
     "00ga81abcd0bbaccbce61a100ba1bbdabc131b0acbbac0caada24g1dhhfhhcfcefagbfCdebeaeefabbed4fccb80ccccccbc3"
     "1d1cbb0hc50b34f0301cd0deb00fcc4aa03g44b1ccabfaabgec24ababdaabbabbbcbaaecaaabhhhhhhhhhhhhhhhhhhhhhhh1"},
    {"PAM130", amino_acids,
     "3c60a40c25cddf9a101f50c13f251d00dba5b120d30c7abbcccbdc5cdcegbdec15b21af0acabd5bacdfacdc2308dedgeffeb"
     "01fa71aabc0bbaccbce61a100aa1bbdabc131b0acbaab0b0ada24f1dghfhgcfbeeafbfCdebeaeef0bbed4fcca80cccbccbc3"
     "1d1bbb0gc50b34e0201cd0ceb00ecc30a03f44a1cc0bfaabgec24abaadaabaabaacaaaecaaaahhhhhhhhhhhhhhhhhhhhhhh1"},
    {"PAM140", amino_acids,
     "3b60a30c24bddf9a101f50b13f241d00dba5b120d30c6abbcccbdc5bdcegbdeb15b31af0acabc5babdfaccc2307dedfeefeb"
     "01fa71aabc0aaaccbce61a100aa1abcabc131b0acbaab0b0ad024f1dghehgcfbdeafbeCdebeaedf0bbed4fcca80cbcbbbbc3"
     "1c1bbb0gc50b34e1201bd0ceb00ecc30a13f44a1bc0bfaaafdb24aaaadaaaaabaaca0aecaaaahhhhhhhhhhhhhhhhhhhhhhh1"},
    {"PAM150", amino_acids,
     "3b60a30b24bddf9a101f50b13f241c00dba4b120c30c6abbcbcbcc5bccefbddb15b31af0ababc4aabceabcc2307dddfeefeb"
     "01fa71aabc0aaaccbce61a100aa1abcabc121b0acaaab0b0ac014f1dggeggcebdeafbeCcdbd0dde0bbdc5ecca80cbcbbbbc3"
     "1c1bba0fc40b33e1201bd0ceb00ecb30012f44a1bc0beaaafdb24aaaacaaaaabaaca0adcaaaaggggggggggggggggggggggg1"},
    {"PAM160", amino_acids,
     "2b60a30b24bcde9a101e50b13e241c00cb04b120c20c6abbcbbbcc5bccdfbcdb25b310e0ababc4aabceabcc2307cdcfeeedb"
     "01e071aabc0aaabcbbd51a100a01abcabc121a0abaaab0b0ac013e1dfgeggcebddaebeCcdbd0dde0bbdc5ecca80cbcbbbbb3"
     "1c1bba0fc40a23d1201bd0cda00ecb30012e33a1bc0beaaafdb230a0acaaaaabaaca00dcaaaaggggggggggggggggggggggg1"},
    {"PAM170", amino_acids,
     "3c80a40c36ceegDa102h60b25h361d00eb06c220e40d9accdcccdd7cddfibefc27b41ah0acacd6bacdgacdd241Aefehfghfc"
     "11h0A1aabd0abacdbcf82a100aa1bbdabd132b0acbaab0c0ae025h2eijgjidgcefahcgIefcf0ffg0bbfd7gddaC0dcdcccbc5"
     "2d2bbb0id60b35f1301ce0dfb10gdc40014h55a2cd0bgaaahfc35abaadaabaabbada0afdaaabjjjjjjjjjjjjjjjjjjjjjjj1"},
    {"PAM180", amino_acids,
     "3c80a40c35ceegDa102g60b24g351d00eb06b220d40c8accccccdd6cddfhbefc27b410g0acacd6bacdgacdc2419efehffgfc"
     "11g0A1aabd0aaacdbcf81a100aa1bbdabd132b0acbaab0c0ad024h2eijfiidgcef0gcgIefbf0ffg0bbfd7gddaB0dcccccbc5"
     "2d2bbb0hd60b34f1301ce0cfb10gdc40013g55a2cc0bgaaahfc35abaadaabaabaaca0afcaaaajjjjjjjjjjjjjjjjjjjjjjj1"},
    {"PAM190", amino_acids,
     "3b80a30b35ceegDa112g60b24g351d00db06b220d30c8acbccccdc6cddehbdec27b410g1acacd6bacdgacdc2419efdgffgfb"
     "12g0A10abd0aaaccbcf71a100a01abd0bd132b0acaaab0b0ad024g2ehifiicgcef0gcfIdebe0eeg0bbfd7fdcaB0ccccccbc4"
     "2c2bbb0hc60a34f1301ce0cfa10fdc40013g44a2cc0bgaaagec240aaadaaaaabaaca00ecaaaaiiiiiiiiiiiiiiiiiiiiiii1"},
    {"PAM200", amino_acids,
     "3b70030b35cdefCa112g50b24g351d00db06b220d30c8abbcccccc6bddegbdec27b410g10babd6babdfacdc2418dedgffgfb"
     "12g0A10abd0aaaccbcf71a100a01abd0bd121a00caa0b0b0ad024g2ehifihcfbde0gcfIdebe0eef0bbec7fccaB0cbcbcbbc4"
     "2c2bba0hc50a34e1301cd0cfa10fdc30013g44a2cc0bfaaageb240a0adaaaaabaaca00ecaaaaiiiiiiiiiiiiiiiiiiiiiii1"},
    {"PAM210", amino_acids,
     "2b70030b25bddfCa112f50b24f351c00db05b221d30c8abbcccbcc5bdcegbdeb27b410f10b0bc5aabcfaccc2418dedgeffeb"
     "12f0A10aac0aa0ccbce710100a01abc0bd121a00caa0b0b0ad023g2ehifhhcfbde0gcfIdebe0eef0aaec7fccaB0cbcbbbbc4"
     "2c2bba0gc50a34e1301cd0cea10fdb30013f44a2cc0bf00ageb240a0adaaaaabaaca00ecaaaaiiiiiiiiiiiiiiiiiiiiiii1"},
    {"PAM220", amino_acids,
     "2b70030b24bddfCa112f50a24f341c00db05b221d31c7abbccbbcc5bccegbdeb26a410f10b0bc5aabcfabcc2418dedfeefeb"
     "12f0A10aac0aa0bcabe710100a01abc0bd121a00caa0b0b0ad023f2dhhehhcfbde0fcfHdebe0eef0aaec7fcc0B0cbcbbbbc4"
     "2c2baa0gc50a24e1301bd0cea00fcb30013f44a2bc0bf00ageb240a0acaaaaabaaca00ecaaaahhhhhhhhhhhhhhhhhhhhhhh1"},
    {"PAM230", amino_acids,
     "2b70020b24bddfCa112f50a14f341c01da05b221d31b7abbcbbbcc5bccdgbddb26a410f10b0bc5aabcfabcb2407dedfeefeb"
     "12f0910aac0aa0bcabe610100a01abc0bc121a00baa0b0b0ac023f2dghehgcfbde0fcfHdebe0def0aaec7ecc0A0cbbbbbbb4"
     "2c2aaa0gc50a23e1301bd1bea00fcb30013f44a2bc0bf00afeb240a0acaaaaabaaca00dcaaaahhhhhhhhhhhhhhhhhhhhhhh1"},
    {"PAM240", amino_acids,
     "2b60020a24bddeC0112f40a14f341c01da05a221d31b7abbbbbbcc5bccdfbcdb26a310f10b0bc5a0bceabcb2407dedfeefeb"
     "12e0910aac0aa0bcabe610100a01aac0bc121a00ba00a0b0ac013f2dgheggcebdd0fceHddbd0dde0aaec7ecc0A0cbbbbbab4"
     "2c2aaa0fc40a23e1301bd1bea00ecb30013f3302bc0be00afdb230a0acaaaaaaaaba00dbaaaahhhhhhhhhhhhhhhhhhhhhhh1"},
    {"PAM250", amino_acids,
     "2b60020a24bddeC0112e40a13e241c01ca05a221c31b6abbbbbbcb5bccdfbcdb26a310e10b0bc5a0bceabcb2406cdcfdeeeb"
     "12e09100ac0a00bcabe610100a01aac0bc121a00ba00a0b0ac013f2dgheggcebcd0fbeHcdbd0dde0aadb7ecc0A0bbbbbbab4"
     "2b2aaa0fb40a23d1301bc1bda00ecb30013e3302bc0be00afdb230a0acaaaaaaaaba00dbaaaahhhhhhhhhhhhhhhhhhhhhhh1"},
    {"PAM260", amino_acids,
     "2a60020a24bdceC0112e40a13e241b01ca05a221c31b60bbbbbbbb4bccdfbcdb26a310e10b0bc4a0bbeabcb2406cdceddeeb"
     "12e09100ac0000bbabd610100001aac0ac111a00ba00a0b0ac012f2dfgeggcebcd0ebeHcdbd0dde0aadb7ecc0A0bbbbbbab4"
     "2b2aaa0fb40a23d1311bc1bda00ecb30013e3302bb0be000fdb230a0ac0aaaaaaaba00dba0aaggggggggggggggggggggggg1"},
    {"PAM270", amino_acids,
     "2b80020a25bedfG0212g50a24f352c11da06b221d41b8abbccbbcc5bdcegbdec38a410g10b0bc6aabcfaccc3508dedgefgfb"
     "12f0C100ac0a00bcabf710100a01abc0bd121a10ca00a0b0ad023g3ehjfiicfbde1gcfNdece1eef0aaec9fdc0D0cbcbbbbc5"
     "2c2aaa0hc50a24e2311cd1cfa10gdb30023g4402bc0bf00ageb340a0adaaaaabaaca00ecaaaajjjjjjjjjjjjjjjjjjjjjjj1"},
    {"PAM280", amino_acids,
     "2b70020a24bddfF0212f40a24f342c11da06a221d31b8abbccbbcc5bccegbdeb37a410f10b0bc6a0bcfabcb3507dedgeeffb"
     "12f0B100ac0000bcabe710100001abc0bd121a10ca00a0b0ad113g3ehifhhcfbde1gcfMdece1eef0aaec9fcc0D0cbbbbbac4"
     "2c2aaa0gc50a24e2311bd1bea10fdb30013f4402bc1bf000geb240a0acaaaaaaaaca00ecaaaaiiiiiiiiiiiiiiiiiiiiiii1"},
    {"PAM290", amino_acids,
     "2b70020a24bddfF0212f40a24f342c11da05a221d31b7abbccbbcc5bccdgbddb37a410f10b0bc5a0bcfabcb3507dedfeeffb"
     "13f0B100ac0000bcabe710100001aac0bd121a10ba00a0b0ac113g3ehiehhcfbde1fcfMdece1eef0aaeb9fcc0D0cbbbbbab4"
     "2c2aaa0gc50023e2311bd1bea10fdb30013f3402bc1bf000geb240a0ac0aaaaaaaca00eba0aaiiiiiiiiiiiiiiiiiiiiiii1"},
    {"PAM300", amino_acids,
     "2a70020a24bddfF0212f40a24f342b11da05a221d31b70bbbcbbcb5bccdgbddb37a410f10b0bc5a0bcfabcb3406dedfeefeb"
     "13f1B100ac0000bcabe610100001aac0bd111a00ba00a0b0ac112f3egiehhcfbde1fcfMdebe1def0a0eb9ecc0C0cbbbbbab4"
     "2b2aaa0gc50023e2311bd1be010fdb30013f3302bc1be000feb230a0ac0aa0aaaaba00db00aaiiiiiiiiiiiiiiiiiiiiiii1"},
    {"PAM310", amino_acids,
     "2a60020a24bddeF0112f40a24f341b11ca15a221d31b70bbbbbbbb4bccdfbcdb37a410f10a0bc5a0bbfabcb3406dedfdefeb"
     "13e1B100ac0000bcabe610100001aac0bd111a00ba00a0b0ac112f3dgieghcebcd1fcfMddbe1def0a0eb9ecc0C0bbbbbbab4"
     "2b2aaa0gb40023e2311bc1be010fdb30013f3302bc1be000fdb230a0ac0aa0aaaab000db000aiiiiiiiiiiiiiiiiiiiiiii1"},
    {"PAM320", amino_acids,
     "1a60021a24bddeF0112e40a23e241b11ca15a221d31b60bbbbbbbb4bccdfbcdb37a410f10a0bc5a0bbeabcb2406dedfdeeeb"
     "13e1B1000c0000bbabe610100001aac0ac111a00b000a0b0ac112f3dgheggcebcd1fceMddbe1dee0a0eb9ecc1C0bbbbbbab4"
     "2b2aaa0fb40023d2311bc1be010fcb20013e3302bc1be000fdb230a0ac00a00aa0b000db000ahhhhhhhhhhhhhhhhhhhhhhh1"},
    {"PAM330", amino_acids,
     "1a60021a23bddeF0112e30a23e231b11ca15a211c31b60bbbbbbbb4bccdfbcdb36a410e10a0bc5a0abeabbb2405cdceddeeb"
     "13e1A1000c0000bbabe610100001aac0ac111a00b000a0a00c112f3dgheggcebcd1fceMcdbd1dde000db9ecc1C0babbbbab4"
     "2b2aaa0fb40023d1211bc1bd010ecb20013e3302bb1ae000fdb230a00c00a00aa0b000db000ahhhhhhhhhhhhhhhhhhhhhhh1"},
    {"PAM340", amino_acids,
     "1a60011a23bdceF0112e30013e231b11ca14a211c31b60bbbbbbbb4bccdfbcdb36a410e10a0bc4a0abeabbb2405cdceddeeb"
     "13e1A1000c0000bbabd5101000010ab0ac111000b000a0a00c112f3dgheggbebcd1eceMcdbd1dde000db9ecc1C0babbbaab3"
     "2b2aaa0fb40023d1211bc1bd010ecb20013e3302bb1ae000fdb230a00c00a00a00b000db000ahhhhhhhhhhhhhhhhhhhhhhh1"},
    {"PAM350", amino_acids,
     "2a70121a24bddfI0212f41024f342b11da15a221d31b70bbbcbbbb5bccdgbddb48a411f10a1bc5a0bcfabcb3506dedfeeffb"
     "23f1D1000c1000bcabe610110001aac0bd111a10b001a0b0ac112g4ehjehhcfbde1gcfRdece1eef000ebBfcc1E0cbbbbbab4"
     "3b2aaa0gb51023e2311bd1be010fdb30123f3302bc1bf000geb230a0ac00a00aa0b000eb000ajjjjjjjjjjjjjjjjjjjjjjj1"},
    {"PAM360", amino_acids,
     "1a60121a24bddfI0212f31024f342b11da15a221d31b70bbbcbbbb4bccdgbcdb37a411f10a1bc5a0bbfabcb3506dedfdeffb"
     "23f1C1000c1000bcabe6101100010ac0bd111010b001a0b0ac112g4ehiehhcfbdd2fcfRdece1def000ebBecc1E0bbbbbbab4"
     "3b2aaa0gb41023e2311bd1be010fdb20123f3302bc1be000geb230a00c00a00aa0b000db000aiiiiiiiiiiiiiiiiiiiiiii1"},
    {"PAM370", amino_acids,
     "1a60121024bddeI0212f31023f232b11ca15a221d31b60bbbbbbbb4bccdfbcdb37a411f11a1bc5a0bbfabcb3505dedfdefeb"
     "23f1C1000c1000bcabe6101100010ac0ad111000b001a0a00c112g3egiehhcebcd2fcfRddce1def000ebBecc1E0babbbbab4"
     "3b20aa0gb41023e2311bc1be010fdb20113f3302bc1be000feb230a00c00a00a00b000db000aiiiiiiiiiiiiiiiiiiiiiii1"},
    {"PAM380", amino_acids,
     "1a60111023bddeH0212e31023e232b11ca15a211d31a60bbbbbbbb4bccdfbcdb37a411f11a1bc5a0abeabbb3405dedfdeeeb"
     "23e1C1000c1000bb0be5101100010ac0ad111000b001a0a00c112f3egieghcebcd2fcfQddce1dee000ebAecc1D0babbbbab4"
     "3b20aa0fb41023d2311bc1be010fdb20113e3302bc1ae000fdb230000c00000a00b000db000aiiiiiiiiiiiiiiiiiiiiiii1"},
    {"PAM390", amino_acids,
     "1a60111023bddeH0112e31023e231b11c015a211d31a60bbbbbbbb4bccdfbcdb37a411e11a1bc4a0abeabbb3405cededdeeb"
     "23e1C1000c0000ab0be5101100010ab0ac111000b001a0a00c111f3dgieggcebcd2fceQddce1dee000eaAecc1D0babbaaab4"
     "3b20aa0fb41023d2211bc1be010fdb20113e3302bb1ae000fda230000c00000a00b000db000aiiiiiiiiiiiiiiiiiiiiiii1"},
    {"PAM400", amino_acids,
     "1a50111023bdceH0112e31023e231b11c014a211c31a50babbbbbb4bcccfbccb37a411e11a1bb4a0abeabba2405cdceddeeb"
     "23e1B1000b0000ab0ad5101100010ab0ac111000b001a0a00c111f3dgheggbebcd2fceQcdcd1dde000daAecc1D0babbaaab3"
     "3b20aa0fb41022d2211bc1bd010eca20112e2302bb1ae000fda230000c00000a00b000db000ahhhhhhhhhhhhhhhhhhhhhhh1"},
    {"PAM410", amino_acids,
     "1a60111023bddfK0212f31023f232b11d015a211d31a60bbbcbbbb4bccdgbcdb48a411f11a1bc5a0bbfabcb3505dedfdeffb"
     "24f1E1000c1000bc0be6101100110ac0ad111010b001a0a00c112g4ehjehhcfbcd2gcfVdece1def001ebCecc2F0babbbbab4"
     "3b20aa0gb41023e2311bc1be010fdb20123f3302bc1be000geb230000c00000a00b000db000ajjjjjjjjjjjjjjjjjjjjjjj1"},
    {"PAM420", amino_acids,
     "1a60111023bddeK0212f31023f232b11c015a211d31a60bbbcbbbb4bccdgbcdb470411f11a1bc5a0abfabbb3505dedfdeffb"
     "24f1D1000c1000bb0be5101100110ac0ad111000b001a0a00c111g4ehjehhcfbcd2fcfVdece1def001eaCecc2F0babbbbab4"
     "3b20aa0gb41023e2311bc1be010fdb20123f3302bc1ae000geb230000c00000a00b000db000ajjjjjjjjjjjjjjjjjjjjjjj1"},
    {"PAM430", amino_acids,
     "1a60111023bddeK0212f31023e232b11c015a211d31a50bbbbbbbb4bccdfbcdb470411f11a1bc4a0abeabba3505dedfdefeb"
     "24e1D1000c1000ab0be5101100110ab0ad111000b001a0a00c111g4egiehhcebcd2fcfVddce1dee001eaCecc2F0babbaaab4"
     "3b20aa0gb41023d2211bc1be010fda20113e3302bc1ae000fea230000c00000a00b000db000aiiiiiiiiiiiiiiiiiiiiiii1"},
    {"PAM440", amino_acids,
     "1a50111023bddeK0212e31023e232b11c014a211d31a50bbbbbbbb4bcccfbcdb470411e11a1bc4a0abeabba3504dedfddeeb"
     "24e1D1000c1000ab0ae5101100110ab0ad111000b001a0a00c111f4egieghcebcd2fcfUddce1dee001eaCecc2F0babbaaab3"
     "3b20aa0fb41022d2211bc1be010fda20112e2302bb1ae000fda230000c00000a00b000db000aiiiiiiiiiiiiiiiiiiiiiii1"},
    {"PAM450", amino_acids,
     "1a50111023bddeK0212e31023e231a11c014a211d31a50babbabbb4bcbcfbccb370411e11a1bb4a0abeabba3404cddeddeeb"
     "24e1D1000b1000ab0ae5101100110ab0ac111000b001a0a00c111f4dgieghbeacd2fceUddce1dee001eaCecc2E0baabaaab3"
     "3b20aa0fb31012d2211bc1bd010fda20112e2302bb1ae000fda220000b00000a00b000db0000iiiiiiiiiiiiiiiiiiiiiii1"},
    {"PAM460", amino_acids,
     "1a50111023bdceJ0112e21013e231a11c0140211c21a50babbabbb3abbcfbccb370411e11a1bb4a0abeabba2404cdcecdeeb"
     "23e1C1000b1010ab0ad4101100110ab0ac111000b00100a00c111f4dgieggbeacd2fceUcdcd2dde001daBecc2E0baabaaab3"
     "3b20aa0fb31012d1211bc1bd010fda20112e2202bb1ae000fda220000b00000a00b000db0000iiiiiiiiiiiiiiiiiiiiiii1"},
    {"PAM470", amino_acids,
     "1a61111023bddeM0212f31023e232a11c015a211d31a50bbbbbbbb4bccdfbcdb480411f11a1bc4a0abfabba3504dedfdeffb"
     "24e1E1000c1010ab0ae5101100110ab0ad111000b00100a00c111g4ehjehhcebcd3fdfZdece2def001eaDecc2G0babbaaab3"
     "3b20aa0gb41023e2211bc1be010fda20113f2312bc1ae100gea230000c00000a00b000db0000jjjjjjjjjjjjjjjjjjjjjjj1"},
    {"PAM480", amino_acids,
     "1a51111023bddeM0212e31023e232a11c0140211d31a50babbbbbb4bcccfbcdb470411f11a1bc4a0abeabba3504dedfdeeeb"
     "24e1E1000c1010ab0ae5101100110ab0ad111000b00100a00c111g4egjehhcebcd3fcfZddce2dee001eaDecc2G0baabaaab3"
     "3b20aa0gb31022d2211bc1be010fda20112e2312bc1ae100fea220000c00000a00b000db0000jjjjjjjjjjjjjjjjjjjjjjj1"},
    {"PAM490", amino_acids,
     "1a50111023bddeM0212e21023e232a11c0140211d21a50babbabbb3acbcfbccb470411e11a1bb4a0abeabba3504cededdeeb"
     "24e1E1000c1010ab0ae4101100110ab0ad111000b00100a00c111f4egieghceacd3fcfYddce2dee001eaDecc2F0baabaaab3"
     "3b20aa0fb31012d2211bc1be010fda20112e2212bb1ae100fda220000b00000a00b000db0000iiiiiiiiiiiiiiiiiiiiiii1"},
    {"PAM500", amino_acids,
     "1a50111023bdceM0212e21013e231a11c0140211d21a40babbabbb3abbcfbccb470411e1101bb4a0abeaaba3404cddecdeeb"
     "24e1D1000b1010ab0ad4101100110ab0ac111000b00100a00c111f4egieghbeacd3fcfYcdce2dee001eaDecc2F0baabaaab3"
     "3b20aa0fa31012d2211bc1ad010fda20112e2212bb1ae100fda220000b00000a00b000db0000iiiiiiiiiiiiiiiiiiiiiii1"},
    {"NUC.4.4", nucleotides,
     "5d5dd5ddd5dd11a11ddda1d1dbbad1d1bbdad11dbbbba1dd1bbbbdadaaaaccaacaadaaacaccabaaadacacacabbaaaadcaaca"
     "cbbbabbbbaaaaaaaaaaa"},
});
// clang-format on

int unpack_score(char packed) {
  if (packed >= 'a') {
    return 'a' - 1 - packed;
  }
  return packed >= 'A' ? packed - 'A' + 10 : packed - '0';
}

LabelledScores unpack(const PackedMatrix& packed) {
  LabelledScores matrix{.name = std::string(packed.name), .letters = std::string(packed.letters)};
  for (std::size_t row = 0; row < packed.letters.size(); ++row) {
    for (std::size_t column = 0; column < packed.letters.size(); ++column) {
      const auto [low, high] = std::minmax(row, column);
      matrix.scores.push_back(unpack_score(packed.triangle[(high * (high + 1) / 2) + low]));
    }
  }
  return matrix;
}

}  // namespace

std::optional<LabelledScores> find_built_in_matrix(std::string_view name) {
  std::string wanted = upper_case(name);
  if (wanted == "EDNAFULL" || wanted == "DNAFULL" || wanted == "NUC44") {
    wanted = "NUC.4.4";
  } else if (wanted.starts_with("EBLOSUM") || wanted.starts_with("EPAM")) {
    wanted.erase(0, 1);  // As EMBOSS spells them.
  }
  const auto* found = std::ranges::find(packed_matrices, wanted, &PackedMatrix::name);
  return found == packed_matrices.end() ? std::nullopt : std::optional(unpack(*found));
}

std::vector<std::string> SubstitutionMatrix::names() {
  std::vector<std::string> names;
  names.reserve(packed_matrices.size());
  for (const PackedMatrix& packed : packed_matrices) {
    names.emplace_back(packed.name);
  }
  return names;
}

}  // namespace headrace::seq
