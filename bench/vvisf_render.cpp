// Draws one ISF file with Vidvox's own library, VVISF, on a fixed clock. vvisf.py builds and runs it.
//
// Usage: vvisf_render SHADER WIDTH HEIGHT FIRST_FRAME LAST_FRAME GL_MAJOR OUT.rgba [NAME PICTURE|NUMBER]...

#include <fstream>
#include <iostream>

#include "VVISF.hpp"

#define STB_IMAGE_STATIC
#define STB_IMAGE_IMPLEMENTATION
#include "stb/stb_image.h"

using namespace VVGL;
using namespace VVISF;

constexpr double FRAME_RATE = 60;

static GLBufferRef texture(int width, int height, GLenum type, const void *texels) {
    const Size size(width, height);
    GLBufferRef buffer = type == GL_FLOAT ? CreateRGBAFloatTex(size, true) : CreateRGBATex(size, true);
    glBindTexture(GL_TEXTURE_2D, buffer->name);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGBA, type, texels);
    return buffer;
}

static GLBufferRef picture(const std::string &path) {
    int width, height, channels;
    stbi_set_flip_vertically_on_load(true);
    unsigned char *texels = stbi_load(path.c_str(), &width, &height, &channels, 4);
    if (!texels) throw std::runtime_error("cannot read " + path);
    GLBufferRef buffer = texture(width, height, GL_UNSIGNED_BYTE, texels);
    stbi_image_free(texels);
    return buffer;
}

// On GLFW the library leaves it to its host to read imported images. The build sends its calls here.
namespace VVGL {
GLBufferRef host_picture(const std::string &path, const bool &, const GLBufferPoolRef &) { return picture(path); }
}

// A silent wave lies at one half, and a silent spectrum at zero.
static GLBufferRef silence(const ISFAttrRef &input) {
    const float level = input->type() == ISFValType_Audio ? 0.5f : 0.0f;
    const int most = int(input->maxVal().getDoubleVal());
    const int width = most > 0 ? most : 512;
    std::vector<float> texels;
    for (int texel = 0; texel < width; texel++) texels.insert(texels.end(), {level, level, level, 1});
    return texture(width, 1, GL_FLOAT, texels.data());
}

// The library reads the date from the system's clock, and counts frames from the first that it draws.
struct FixedClockScene : ISFScene {
    using ISFScene::ISFScene;
    int frame = 0;

    void _renderPrep() override {
        ISFScene::_renderPrep();
        if (!programReady()) return;
        glUniform1f(glGetUniformLocation(_program, "TIMEDELTA"), 1 / FRAME_RATE);
        glUniform1i(glGetUniformLocation(_program, "FRAMEINDEX"), frame);
        glUniform4f(glGetUniformLocation(_program, "DATE"), 2000, 1, 1, frame / FRAME_RATE);
    }
};

static void draw(const std::vector<std::string> &args) {
    const int width = std::stoi(args.at(2));
    const int height = std::stoi(args.at(3));
    if (!glfwInit()) throw std::runtime_error("there is no X display");
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    GLFWwindow *window = glfwCreateWindow(width, height, "", nullptr, nullptr);
    if (!window) throw std::runtime_error("there is no OpenGL context");
    GLContextRef context = CreateGLContextRefUsing(window);
    context->version = args.at(6) == "2" ? GLVersion_2 : GLVersion_4;
    CreateGlobalBufferPool(context);

    FixedClockScene scene(context);
    scene.setThrowExceptions(true);
    scene.useFile(args.at(1));
    for (size_t at = 8; at < args.size(); at += 2) {
        const ISFAttrRef input = scene.inputNamed(args[at]);
        if (!input) throw std::runtime_error("there is no input " + args[at]);
        if (input->type() == ISFValType_Float) {
            input->setCurrentVal(ISFFloatVal(std::stod(args.at(at + 1))));
        } else {
            input->setCurrentImageBuffer(picture(args.at(at + 1)));
        }
    }
    for (const ISFAttrRef &input : scene.audioInputs()) input->setCurrentImageBuffer(silence(input));

    GLBufferRef result;
    for (scene.frame = std::stoi(args.at(4)); scene.frame <= std::stoi(args.at(5)); scene.frame++) {
        result = scene.createAndRenderABuffer(Size(width, height), scene.frame / FRAME_RATE);
    }
    if (!result || !scene.programReady()) throw std::runtime_error("nothing was drawn");
    std::vector<char> pixels(width * height * 4);
    glBindTexture(GL_TEXTURE_2D, result->name);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    std::ofstream(args.at(7), std::ios::binary).write(pixels.data(), pixels.size());
}

int main(int count, char **args) {
    try {
        draw({args, args + count});
        return 0;
    } catch (const ISFErr &error) {
        std::cerr << "error: " << error.general << ": " << error.specific << "\n";
        for (const auto &[kind, log] : error.details) {
            if (kind.find("Log") != std::string::npos) std::cerr << log << "\n";
        }
    } catch (const std::exception &error) {
        std::cerr << "error: " << error.what() << "\n";
    }
    return 1;
}
