#include "headrace/io/figure.hpp"

#include <gmock/gmock.h>
#include <png.h>

#include <set>

#include "headrace/io/panel.hpp"
#include "headrace/io/xml.hpp"
#include "support/oracle.hpp"

namespace headrace::io {
namespace {

using testing::HasSubstr;

// One byte of brightness for each pixel.
std::vector<std::uint8_t> grey_pixels(const Figure& figure) {
  const std::string bytes = render(figure, ImageFormat::png);
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  EXPECT_NE(png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()), 0);
  image.format = PNG_FORMAT_GRAY;
  std::vector<std::uint8_t> pixels(std::size_t{image.width} * image.height);
  EXPECT_NE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr), 0);
  return pixels;
}

TEST(Xml, EscapesMarkupAndReplacesWhatXmlForbids) {
  EXPECT_EQ(escape_xml("<a b='c'>&\"é🧬"), "&lt;a b=&apos;c&apos;&gt;&amp;&quot;é🧬");
  EXPECT_EQ(escape_xml("\x01|\xE9|\xC0\x80|\xED\xA0\x80|\xEF\xBF\xBF|\xF0\x9F"), "�|�|��|���|���|��");
}

TEST(Figure, FormatGoesByExtension) {
  EXPECT_EQ(image_format_of("a.svg"), ImageFormat::svg);
  EXPECT_EQ(image_format_of("a.PNG"), ImageFormat::png);
  EXPECT_THAT(test::error_of([] { image_format_of("a.pdf"); }),
              HasSubstr("a.pdf: the name of a plot must end in .svg or .png"));
}

TEST(Figure, LabelsStayTextInSvg) {
  const Figure figure{.width = 9, .height = 9, .shapes = {Label{.position = {}, .text = "</text><script>"}}};
  EXPECT_THAT(render(figure, ImageFormat::svg), HasSubstr(">&lt;/text&gt;&lt;script&gt;</text>"));
}

TEST(Figure, AnImageIsStretchedOverItsRectangle) {
  const Image image{
      .corner = {.x = 1, .y = 0}, .width = 2, .height = 1, .columns = 2, .pixels = {{}, {255, 255, 255}}};
  const Figure figure{.width = 3, .height = 1, .shapes = {image}};
  EXPECT_THAT(grey_pixels(figure), testing::ElementsAre(255, 255, 0, 0, 255, 255, 255, 255, 0, 0, 255, 255));
  // A PNG's signature, in base 64.
  EXPECT_THAT(render(figure, ImageFormat::svg), HasSubstr("base64,iVBORw0KGgo"));
}

TEST(Figure, PngHasItsShapesInPlaceAndClipped) {
  const Figure figure{.width = 10,
                      .height = 10,
                      .shapes = {Box{.corner = {.x = -5, .y = -5}, .width = 7, .height = 7},
                                 Polyline{.points = {{.x = -50, .y = 8}, {.x = 50, .y = 8}}, .width = 1}}};
  const std::vector<std::uint8_t> pixels = grey_pixels(figure);
  ASSERT_EQ(pixels.size(), 400U);
  for (std::size_t y = 0; y < 20; ++y) {
    for (std::size_t x = 0; x < 20; ++x) {
      const bool inked = (x < 4 && y < 4) || y == 15 || y == 16;
      EXPECT_EQ(pixels[(y * 20) + x], inked ? 0 : 255) << x << ", " << y;
    }
  }
}

TEST(Figure, PngHasAGlyphForEachPrintableCharacter) {
  std::set<std::string> pictures;
  for (char character = ' '; character <= '~'; ++character) {
    pictures.insert(render(
        {.width = 20, .height = 20, .shapes = {Label{.position = {.x = 2, .y = 14}, .text = {character}}}},
        ImageFormat::png));
  }
  EXPECT_EQ(pictures.size(), 95U);
}

TEST(Panel, MapsValuesToPixels) {
  const Panel panel{.corner = {.x = 10, .y = 20},
                    .width = 100,
                    .height = 50,
                    .horizontal = {.low = 0, .high = 4},
                    .vertical = {.low = 10, .high = 20}};
  EXPECT_EQ(panel.locate(1, 10).x, 35);
  EXPECT_EQ(panel.locate(1, 10).y, 70);
}

TEST(Panel, TicksAreRoundAndReadable) {
  EXPECT_EQ(round_step(16'569, 7), 5000);
  EXPECT_EQ(round_step(70, 7), 10);
  EXPECT_EQ(round_step(60, 7), 10);
  EXPECT_EQ(format_grouped(-123456.25, 2), "-123,456.25");
  EXPECT_EQ(format_grouped(999), "999");
}

}  // namespace
}  // namespace headrace::io
